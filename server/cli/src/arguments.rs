//! The command line.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use sdfg_codegen::{Binding, Options, Target};
use sdfg_ide::Settings;
use sdfg_ide::picture::Theme;
use sdfg_ir::Generation;
use sdfg_toolchain::Blas;

use crate::definitions::{Definition, definition, type_definition};
use crate::help;
use crate::terminal::is_standard_stream;

#[derive(Parser)]
#[command(name = "sdfg", version, about, after_help = help::SDFG)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Report the errors and warnings of graphs
    #[command(after_help = help::CHECK)]
    Check(Check),
    /// Write a graph's C++ sources, header and CMakeLists.txt
    #[command(after_help = help::GEN)]
    Gen(Generate),
    /// Write the sources, and compile them into a shared library
    #[command(after_help = help::BUILD)]
    Build(Generate),
    /// Compile a graph and call it
    #[command(after_help = help::RUN)]
    Run(Run),
    /// Convert a graph between JSON and text
    #[command(after_help = help::CONVERT)]
    Convert(Convert),
    /// Format graphs that are written in text
    #[command(after_help = help::FMT)]
    Fmt {
        /// Text files, or folders to search for .sdfgt files
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Change nothing, and fail if a file is not formatted
        #[arg(long)]
        check: bool,
    },
    /// Show how two graphs differ in meaning
    #[command(after_help = help::DIFF)]
    Diff {
        /// The earlier graph, in JSON or text
        #[arg(value_name = "A")]
        old: PathBuf,
        /// The later one
        #[arg(value_name = "B")]
        new: PathBuf,
    },
    /// Print a SHA-256 digest of a graph's meaning
    #[command(after_help = help::HASH)]
    Hash {
        /// A graph, in JSON or text
        graph: PathBuf,
    },
    /// Print a graph's signature, memory and costs
    #[command(after_help = help::INFO)]
    Info(Info),
    /// Draw a graph as an SVG picture
    #[command(after_help = help::DRAW)]
    Draw(Draw),
    /// Describe the rule behind a code, such as the one in `error[CODE]`
    #[command(after_help = help::EXPLAIN)]
    Explain {
        /// The rule's code [default: list all rules]
        code: Option<String>,
    },
    /// Say which targets can build and run here, and what to install for the others
    Doctor,
    /// Print a script that completes this program's commands and options
    #[command(after_help = help::COMPLETIONS)]
    Completions { shell: Shell },
    /// Serve the Language Server Protocol on standard input and output
    Lsp {
        /// Changes nothing; some editors pass it
        #[arg(long)]
        stdio: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Human,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Human,
    Json,
    Sarif,
}

#[derive(Args)]
pub struct Check {
    /// Graph files, or folders to search for .sdfg, .sdfgz and .sdfgt files
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, default_value = "human")]
    pub format: ReportFormat,
    /// Apply the safe fixes to the files, and report what is left
    #[arg(long)]
    pub fix: bool,
    /// Also report what this target cannot do [default: that of sdfg.toml, if any]
    #[arg(long, value_parser = targets())]
    pub target: Option<Target>,
    /// Check with this value of a symbol, or only for this type of a generic graph
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = definition)]
    pub defined: Vec<Definition>,
}

#[derive(Args)]
pub struct Convert {
    /// A graph, in JSON or text
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// The file to write: .sdfgt is text, .sdfg JSON, .sdfgz compressed JSON; `-` prints text
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// The DaCe to write JSON for [default: that of IN or ORIGINAL; for text 2, unless the graph needs 1]
    #[arg(long, value_name = "RELEASE", value_parser = generations())]
    pub dace: Option<Generation>,
    /// Keep GUIDs, layout, history, debug info, volumes, and generated names and labels
    #[arg(long)]
    pub keep_metadata: bool,
    /// Write the text that `diff` and `hash` see: no comments, and the same for every build of a program
    #[arg(long, conflicts_with_all = ["keep_metadata", "dace", "base"])]
    pub canonical: bool,
    /// The JSON that IN was made from; all that IN left unchanged stays as it is there
    #[arg(long, value_name = "ORIGINAL")]
    pub base: Option<PathBuf>,
    /// Write the instance of a generic graph that has this type
    #[arg(short = 'D', value_name = "NAME=TYPE", value_parser = type_definition)]
    pub defined: Vec<Definition>,
}

#[derive(Args)]
pub struct Info {
    /// A graph, in JSON or text
    pub graph: PathBuf,
    /// Count with this value of a symbol or of an integer scalar [default: those of sdfg.toml], or this type
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = definition)]
    pub defined: Vec<Definition>,
    /// Count the kernels of an FPGA as `gen --split-kernels` makes them
    #[arg(long)]
    pub split_kernels: bool,
    /// How to print it
    #[arg(long, default_value = "human")]
    pub format: Format,
}

#[derive(Args)]
pub struct Draw {
    /// A graph, in JSON or text; it may have errors
    pub graph: PathBuf,
    /// The .svg file to write; `-` prints the picture
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// The colours
    #[arg(long, default_value = "light", value_parser = themes())]
    pub theme: Theme,
    /// Collapse nothing, however large the graph is
    #[arg(long)]
    pub expand_all: bool,
    /// Draw the instance of a generic graph that has this type
    #[arg(short = 'D', value_name = "NAME=TYPE", value_parser = type_definition)]
    pub defined: Vec<Definition>,
}

#[derive(Args)]
pub struct Generate {
    /// The folder to write to; files that sdfg did not generate are never replaced
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Make a symbol a constant, so that it is no longer an argument, or choose a generic graph's type
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = definition)]
    pub defined: Vec<Definition>,
    /// Say what the optimizer did to each map, loop and temporary, and what it could not
    #[arg(long)]
    pub remarks: bool,
    /// Also write bindings for these languages
    #[arg(long, value_name = "LANGUAGES", value_delimiter = ',', value_parser = bindings())]
    pub bindings: Vec<Binding>,
    /// How many arguments a launch takes at most [default: 128, or as many as the graph has]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i32).range(0..))]
    pub max_args: Option<i32>,
    #[command(flatten)]
    pub compilation: Compilation,
}

#[derive(Args)]
pub struct Run {
    /// The arguments, as NumPy saves them [default: small sizes and random data]
    #[arg(long, value_name = "IN.npz")]
    pub inputs: Option<PathBuf>,
    /// Where to save the arrays after the call [default: print a summary]
    #[arg(long, value_name = "OUT.npz")]
    pub outputs: Option<PathBuf>,
    /// Call it this often, each time on the same inputs
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    pub repeat: u32,
    /// Start this many ranks with mpirun; each gets the inputs, and the first gives the outputs [default: 1]
    #[arg(long, value_name = "N")]
    pub ranks: Option<NonZeroU32>,
    /// Check each index and use the address sanitizer, to name the statement that fails
    #[arg(long)]
    pub sanitize: bool,
    /// Show the time of each map beside its source line
    #[arg(long)]
    pub profile: bool,
    /// Save the events of the graph's timers, and those of --profile, as a Chrome trace
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// How to print the times
    #[arg(long, default_value = "human")]
    pub format: Format,
    /// Give a symbol its value, or a generic graph its type [default: the inputs' type]
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = definition)]
    pub defined: Vec<Definition>,
    #[command(flatten)]
    pub compilation: Compilation,
}

#[derive(Args)]
#[command(next_help_heading = "Compilation")]
pub struct Compilation {
    /// A graph: text, or JSON that may be compressed
    #[arg(help_heading = None)]
    pub graph: PathBuf,
    /// What to generate code for; auto follows the graph's schedules and storage [default: that of sdfg.toml, or auto]
    #[arg(long, value_parser = targets())]
    target: Option<Target>,
    /// 0 keeps one piece of code for each node, 2 optimizes
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", value_parser = ["0", "2"])]
    level: String,
    /// Neither reorder floating-point reductions nor contract to fused multiply-adds
    #[arg(long)]
    strict_fp: bool,
    /// Whether the build links the system's BLAS and LAPACK, if it finds them
    #[arg(long, default_value = "auto", value_parser = blas_choices())]
    pub blas: Blas,
    /// Build a GPU's kernels for the host, with blocks, threads and barriers; needs no GPU and none of its tools
    #[arg(long)]
    pub emulate: bool,
    /// On an FPGA, make a kernel of each path that meets the others only in global memory; every target accepts it
    #[arg(long)]
    split_kernels: bool,
    /// On a Xilinx FPGA, give the reads and the writes of an array memory interfaces of their own
    #[arg(long)]
    split_interfaces: bool,
}

impl Compilation {
    pub fn options(&self, settings: &Settings) -> Options {
        let source_name = match is_standard_stream(&self.graph) {
            true => "standard input".into(),
            false => self.graph.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        };
        let target = self.target.or(settings.target).unwrap_or_default();
        let (optimize, strict_fp) = (self.level != "0", self.strict_fp || settings.strict_fp);
        let Self { split_kernels, split_interfaces, .. } = *self;
        Options { target, optimize, strict_fp, split_kernels, split_interfaces, source_name, ..Options::default() }
    }
}

fn targets() -> impl TypedValueParser<Value = Target> {
    PossibleValuesParser::new(Target::ALL.map(Target::name)).try_map(|name| Target::from_name(&name).ok_or("unknown"))
}

fn themes() -> impl TypedValueParser<Value = Theme> {
    PossibleValuesParser::new(Theme::ALL.map(Theme::name)).try_map(|name| Theme::from_name(&name).ok_or("unknown"))
}

fn generations() -> impl TypedValueParser<Value = Generation> {
    PossibleValuesParser::new(["1", "2"]).map(|release| if release == "1" { Generation::One } else { Generation::Two })
}

fn blas_choices() -> impl TypedValueParser<Value = Blas> {
    PossibleValuesParser::new(["auto", "none"]).map(|choice| if choice == "none" { Blas::None } else { Blas::Auto })
}

fn bindings() -> impl TypedValueParser<Value = Binding> {
    let named = |name: String| Binding::ALL.into_iter().find(|it| it.name() == name).ok_or("unknown");
    PossibleValuesParser::new(Binding::ALL.map(Binding::name)).try_map(named)
}
