[
  (block) (members) (parameters) (operands) (mapping) (arguments) (list) (tuple) (parenthesized) (subscript)
] @indent.begin

["}" ")" "]"] @indent.branch @indent.end

[(raw_string) (comment)] @indent.auto
