//! Where data lives, how long, and what runs a scope.

use std::fmt;

use crate::Name;

/// An enum of DaCe's, spelled as DaCe spells it. Forks of DaCe add values, so an unknown one is kept.
macro_rules! dace_enum {
    ($(#[$doc:meta])* $name:ident { $first:ident = $first_text:literal $(, $variant:ident = $text:literal)* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name {
            #[default]
            $first,
            $($variant,)*
            Unknown(Name),
        }

        impl $name {
            pub const KNOWN: &[$name] = &[$name::$first, $($name::$variant),*];

            pub fn from_name(name: &str) -> Self {
                match name {
                    $first_text => Self::$first,
                    $($text => Self::$variant,)*
                    _ => Self::Unknown(name.into()),
                }
            }

            pub fn name(&self) -> &str {
                match self {
                    Self::$first => $first_text,
                    $(Self::$variant => $text,)*
                    Self::Unknown(name) => name,
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}

dace_enum!(Storage {
    Default = "Default",
    Register = "Register",
    CpuPinned = "CPU_Pinned",
    CpuHeap = "CPU_Heap",
    CpuThreadLocal = "CPU_ThreadLocal",
    GpuGlobal = "GPU_Global",
    GpuShared = "GPU_Shared",
    FpgaGlobal = "FPGA_Global",
    FpgaLocal = "FPGA_Local",
    FpgaRegisters = "FPGA_Registers",
    FpgaShiftRegister = "FPGA_ShiftRegister",
    SveRegister = "SVE_Register",
    SnitchTcdm = "Snitch_TCDM",
    SnitchL2 = "Snitch_L2",
    SnitchSsr = "Snitch_SSR",
});

dace_enum!(Schedule {
    Default = "Default",
    Sequential = "Sequential",
    Unrolled = "Unrolled",
    Mpi = "MPI",
    CpuMulticore = "CPU_Multicore",
    CpuPersistent = "CPU_Persistent",
    GpuDefault = "GPU_Default",
    GpuDevice = "GPU_Device",
    GpuThreadBlock = "GPU_ThreadBlock",
    GpuThreadBlockDynamic = "GPU_ThreadBlock_Dynamic",
    GpuPersistent = "GPU_Persistent",
    GpuChiplet = "GPU_Chiplet",
    GpuThreadBlockCluster = "GPU_ThreadBlockCluster",
    GpuWarp = "GPU_Warp",
    FpgaDevice = "FPGA_Device",
    FpgaMultiPumped = "FPGA_Multi_Pumped",
    SveMap = "SVE_Map",
    Snitch = "Snitch",
    SnitchMulticore = "Snitch_Multicore",
});

dace_enum!(Lifetime {
    Scope = "Scope",
    State = "State",
    Graph = "SDFG",
    Global = "Global",
    Persistent = "Persistent",
    External = "External",
});

dace_enum!(Language {
    Python = "Python",
    Cpp = "CPP",
    OpenCl = "OpenCL",
    SystemVerilog = "SystemVerilog",
    Mlir = "MLIR",
});
