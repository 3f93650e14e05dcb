//! What `--help` says below the options.

macro_rules! environment {
    () => {
        "

Environment:
  CXX             the C++ compiler [default: c++, g++ or clang++]
  NVCC, HIPCC     the compilers for cuda and hip [default: nvcc, hipcc]
  SDFG_CACHE_DIR  where builds are kept [default: sdfg in the user's cache folder]"
    };
}

pub const SDFG: &str = "\
Examples:
  sdfg check graphs/                 every finding, each with its place
  sdfg convert model.sdfgz -o -      DaCe's JSON as text
  sdfg run stencil.sdfgt             compile it and call it
  sdfg gen stencil.sdfgt -o kernels  C++ to ship

In place of a graph's path, `-` reads standard input.

Exit status:
  0  fine, perhaps with warnings
  1  the graph has errors, its build or run failed, or there is a difference
  2  wrong usage, or a path that cannot be read";

pub const CHECK: &str = "\
Examples:
  sdfg check --fix graphs/
  sdfg check model.sdfgz --target cuda -D N=64
  sdfg check . --format sarif > findings.sarif";

pub const GEN: &str = "\
Examples:
  sdfg gen model.sdfgz -o kernels --remarks
  sdfg gen model.sdfgz -o kernels --target cuda";

pub const BUILD: &str = concat!(
    "\
Examples:
  sdfg build model.sdfgz -o kernels --bindings fortran",
    environment!()
);

pub const RUN: &str = concat!(
    "\
Examples:
  sdfg run stencil.sdfgt -D N=1000 --profile
  sdfg run model.sdfgz --inputs in.npz --outputs out.npz
  sdfg run stencil.sdfgt --target cuda --emulate",
    environment!()
);

pub const CONVERT: &str = "\
Examples:
  sdfg convert model.sdfgz -o model.sdfgt                     read and edit it as text
  sdfg convert model.sdfgt -o model.sdfgz --base model.sdfgz  put the edit back";

pub const FMT: &str = "\
Examples:
  sdfg fmt --check graphs/
  sdfg fmt - < stencil.sdfgt  print the formatted text";

pub const DIFF: &str = "\
Examples:
  sdfg diff before.sdfgz after.sdfgt";

pub const HASH: &str = "\
Examples:
  sdfg hash model.sdfgz";

pub const INFO: &str = "\
Examples:
  sdfg info stencil.sdfgt -D N=1000";

pub const DRAW: &str = "\
Examples:
  sdfg draw model.sdfgz -o model.svg --theme dark";

pub const EXPLAIN: &str = "\
Examples:
  sdfg explain out-of-bounds";

pub const COMPLETIONS: &str = "\
Examples:
  sdfg completions bash > ~/.local/share/bash-completion/completions/sdfg
  sdfg completions fish > ~/.config/fish/completions/sdfg.fish
  sdfg completions zsh > ~/.zfunc/_sdfg  with that folder in $fpath";
