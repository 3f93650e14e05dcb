"""Draws the output of the corpus's race.py, from standard input, as SVG."""

import math
import sys
from html import escape

LEFT, TOP, ROW, OCTAVE = 250, 40, 15, 70


def x_of(ratio: float) -> float:
    return LEFT + OCTAVE * math.log2(ratio)


def main() -> None:
    rows = [words for words in map(str.split, sys.stdin) if words[1:2] == ["DaCe"] and words[-1].endswith("x")]
    kernels = sorted(((float(words[-1][:-1]), words[0]) for words in rows if "over" not in words), reverse=True)
    ticks, bottom = [2**power for power in range(math.ceil(math.log2(kernels[0][0])) + 1)], TOP + ROW * len(kernels)
    size = f'width="{x_of(ticks[-1]) + 50:.0f}" height="{bottom + 24}"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">')
    print('<rect width="100%" height="100%" fill="white"/>')
    print(f'<text x="{LEFT}" y="20" font-size="13">The time of DaCe at its best, over that of sdfg</text>')
    for tick in ticks:
        print(f'<path d="M{x_of(tick):.0f} {TOP - 4}V{bottom}" stroke="#ccc"/>')
        print(f'<text x="{x_of(tick):.0f}" y="{bottom + 14}" text-anchor="middle">{tick}</text>')
    for at, (ratio, name) in enumerate(kernels):
        y, colour = TOP + ROW * at, "#2b6cb0" if ratio >= 1 else "#c53030"
        print(f'<text x="{LEFT - 70}" y="{y + 9}" text-anchor="end">{escape(name)}</text>')
        print(f'<path d="M{LEFT} {y + 5}H{x_of(ratio):.0f}" stroke="{colour}" stroke-width="10"/>')
        print(f'<text x="{max(x_of(ratio), LEFT) + 4:.0f}" y="{y + 9}">{ratio:.2f}</text>')
    print("</svg>")


if __name__ == "__main__":
    main()
