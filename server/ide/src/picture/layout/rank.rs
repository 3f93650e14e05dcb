//! The row of each node.

use super::{Link, Node, Side};

/// Linked nodes get different ranks, and only links that close a cycle lead to a lower one.
pub fn ranks(nodes: &[Node], links: &[Link]) -> Vec<usize> {
    let order = depth_first_order(nodes.len(), links);
    let mut place = vec![0; nodes.len()];
    order.iter().enumerate().for_each(|(at, &node)| place[node] = at);
    let (mut below, mut count_above) = (vec![Vec::new(); nodes.len()], vec![0; nodes.len()]);
    for link in links.iter().filter(|link| link.from.node != link.to.node) {
        let (from, to) = (link.from.node, link.to.node);
        let (upper, lower) = if place[from] < place[to] { (from, to) } else { (to, from) };
        below[upper].push(lower);
        count_above[lower] += 1;
    }

    let has_top = nodes.iter().any(|node| node.border == Some(Side::Top));
    let mut ranks: Vec<_> = nodes.iter().map(|node| usize::from(has_top && node.border != Some(Side::Top))).collect();
    for &node in &order {
        below[node].iter().for_each(|&lower| ranks[lower] = ranks[lower].max(ranks[node] + 1));
    }
    let is_bottom = |node: &usize| nodes[*node].border == Some(Side::Bottom);
    let bottom = (0..nodes.len()).filter(|node| !is_bottom(node)).map(|node| ranks[node] + 1).max().unwrap_or(0);
    (0..nodes.len()).filter(is_bottom).for_each(|node| ranks[node] = bottom);

    // A node sinks to its readers where that makes the links no longer in sum, and lets an input follow it.
    for &node in order.iter().rev().filter(|&&node| nodes[node].border.is_none()) {
        if let Some(nearest) = below[node].iter().map(|&lower| ranks[lower]).min()
            && below[node].len() >= count_above[node]
        {
            ranks[node] = nearest - 1;
        }
    }
    ranks
}

/// Reverse postorder: a link leads backward in it only if it closes a cycle.
fn depth_first_order(count: usize, links: &[Link]) -> Vec<usize> {
    let mut unfollowed = vec![Vec::new(); count];
    links.iter().rev().for_each(|link| unfollowed[link.from.node].push(link.to.node));
    let (mut seen, mut order) = (vec![false; count], Vec::with_capacity(count));
    for start in 0..count {
        let mut path = if std::mem::replace(&mut seen[start], true) { continue } else { vec![start] };
        while let Some(&node) = path.last() {
            match unfollowed[node].pop() {
                Some(next) if !std::mem::replace(&mut seen[next], true) => path.push(next),
                Some(_) => {}
                None => order.extend(path.pop()),
            }
        }
    }
    order.reverse();
    order
}
