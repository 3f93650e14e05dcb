//! Finds MPI: how to build against it, and how to start its ranks.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use sdfg_ir::{Diagnostic, Location, UNSUPPORTED};

use crate::error::Error;

const INSTALL: &str = "install Open MPI (on Debian: openmpi-bin libopenmpi-dev)";

/// Defaults of Open MPI 4 and 5 that the environment may override: more ranks than cores are fine, each may use all the
/// cores for its threads, and a kernel runs as root under `mpirun` as it would without.
const SETTINGS: [(&str, &str); 6] = [
    ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
    ("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
    ("OMPI_MCA_hwloc_base_binding_policy", "none"),
    ("PRTE_MCA_hwloc_default_binding_policy", "none"),
    ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
    ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
];

pub(crate) struct Mpi {
    pub flags: Vec<String>,
    pub libraries: Vec<String>,
}

fn find(program: &str, needed_by: &Location) -> Result<PathBuf, Error> {
    which::which(program).map_err(|_| {
        let message = format!("this needs MPI, but there is no `{program}` on the PATH");
        Error::Located(Box::new(Diagnostic::new(&UNSUPPORTED, needed_by.clone(), message).help(INSTALL)))
    })
}

impl Mpi {
    /// Asks MPI's wrapper what it would add to a compiler's command.
    pub fn find(needed_by: &Location) -> Result<Mpi, Error> {
        let wrapper = find("mpicc", needed_by)?;
        let shown = Command::new(&wrapper).arg("-show").stdin(Stdio::null()).output();
        let shown = shown.map_err(Error::cannot("start", &wrapper))?.stdout;
        let words = String::from_utf8_lossy(&shown).split_whitespace().skip(1).map(String::from).collect::<Vec<_>>();
        let (flags, libraries) = words.into_iter().partition(|word| word.starts_with("-I") || word.starts_with("-D"));
        Ok(Mpi { flags, libraries })
    }
}

/// The command that runs a program on several ranks, which share this machine's cores.
pub(crate) fn launcher(program: &Path, ranks: NonZeroU32, needed_by: &Location) -> Result<Command, Error> {
    let mut command = Command::new(find("mpirun", needed_by)?);
    command.arg("-n").arg(ranks.to_string()).arg(program);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let threads = (cores / ranks.get() as usize).max(1).to_string();
    let defaults = SETTINGS.into_iter().chain([("OMP_NUM_THREADS", threads.as_str())]);
    command.envs(defaults.filter(|(name, _)| std::env::var_os(name).is_none()));
    Ok(command)
}
