//! Which schedule can access and allocate which storage, and what `Default` becomes inside each.

use std::fmt;

use crate::{Schedule, Storage};

/// What runs code and owns memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    Host,
    Gpu,
    Fpga,
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Device::Host => "host",
            Device::Gpu => "GPU",
            Device::Fpga => "FPGA",
        })
    }
}

impl Schedule {
    /// `None` for a schedule that runs wherever its parent does, or that is not known.
    pub fn device(&self) -> Option<Device> {
        use Schedule::*;
        match self {
            Mpi | CpuMulticore | CpuPersistent | SveMap | Snitch | SnitchMulticore => Some(Device::Host),
            GpuDefault | GpuDevice | GpuPersistent | GpuChiplet | GpuThreadBlockCluster => Some(Device::Gpu),
            GpuThreadBlock | GpuThreadBlockDynamic | GpuWarp => Some(Device::Gpu),
            FpgaDevice | FpgaMultiPumped => Some(Device::Fpga),
            Default | Sequential | Unrolled | Unknown(_) => None,
        }
    }

    /// Whether a map with it is a kernel, where the host runs it.
    pub fn launches_kernel(&self) -> bool {
        matches!(self, Schedule::GpuDevice | Schedule::GpuPersistent) || self.device() == Some(Device::Fpga)
    }

    /// What a `Default` schedule becomes directly inside it. `None` leaves that to the scopes further out.
    pub fn inner_schedule(&self) -> Option<Schedule> {
        use Schedule::*;
        Some(match self {
            Sequential | CpuMulticore | GpuThreadBlock | GpuThreadBlockDynamic | GpuWarp | SveMap => Sequential,
            Mpi | CpuPersistent | Unrolled => CpuMulticore,
            GpuDefault | GpuPersistent => GpuDevice,
            GpuDevice | GpuChiplet | GpuThreadBlockCluster => GpuThreadBlock,
            FpgaDevice | FpgaMultiPumped => FpgaDevice,
            Snitch | SnitchMulticore => self.clone(),
            Default | Unknown(_) => return None,
        })
    }

    /// What `Default` storage becomes inside it. `None` leaves that to the scopes further out.
    pub fn inner_storage(&self) -> Option<Storage> {
        use Schedule::*;
        Some(match self {
            Mpi | CpuPersistent | SveMap => Storage::CpuHeap,
            CpuMulticore | GpuThreadBlock | GpuThreadBlockDynamic | GpuWarp => Storage::Register,
            GpuDefault | GpuPersistent | GpuChiplet => Storage::GpuGlobal,
            GpuDevice | GpuThreadBlockCluster => Storage::GpuShared,
            FpgaDevice => Storage::FpgaGlobal,
            Snitch => Storage::SnitchTcdm,
            Default | Sequential | Unrolled | FpgaMultiPumped | SnitchMulticore | Unknown(_) => return None,
        })
    }
}

impl Storage {
    /// The only device that can dereference it. `None` if any can, or if that is not known.
    pub fn owner(&self) -> Option<Device> {
        use Storage::*;
        match self {
            CpuHeap | CpuThreadLocal | SveRegister | SnitchTcdm | SnitchL2 | SnitchSsr => Some(Device::Host),
            GpuGlobal | GpuShared => Some(Device::Gpu),
            FpgaGlobal | FpgaLocal | FpgaRegisters | FpgaShiftRegister => Some(Device::Fpga),
            Default | Register | CpuPinned | Unknown(_) => None,
        }
    }

    /// The schedule that a `Default` scope takes when it moves this storage and no parent decides.
    pub fn implied_schedule(&self) -> Option<Schedule> {
        match self {
            Storage::CpuHeap | Storage::CpuThreadLocal => Some(Schedule::CpuMulticore),
            Storage::GpuGlobal => Some(Schedule::GpuDevice),
            Storage::GpuShared => Some(Schedule::GpuThreadBlock),
            Storage::FpgaGlobal => Some(Schedule::FpgaDevice),
            Storage::SveRegister => Some(Schedule::SveMap),
            _ => None,
        }
    }
}

impl Device {
    pub fn can_access(self, storage: &Storage) -> bool {
        storage.owner().is_none_or(|owner| owner == self)
    }

    pub fn can_allocate(self, storage: &Storage) -> bool {
        match storage {
            Storage::CpuPinned | Storage::GpuGlobal => self == Device::Host,
            Storage::FpgaGlobal => self != Device::Gpu,
            _ => self.can_access(storage),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_schedule_can_access_its_own_default_storage() {
        for schedule in Schedule::KNOWN {
            if let (Some(device), Some(storage)) = (schedule.device(), schedule.inner_storage()) {
                assert!(device.can_access(&storage), "{schedule} and {storage}");
            }
        }
    }

    #[test]
    fn the_host_allocates_device_memory_that_it_cannot_access() {
        for storage in [Storage::GpuGlobal, Storage::FpgaGlobal] {
            assert!(Device::Host.can_allocate(&storage) && !Device::Host.can_access(&storage));
        }
        assert!(Device::Gpu.can_access(&Storage::CpuPinned) && !Device::Gpu.can_allocate(&Storage::CpuPinned));
        assert!(Device::Gpu.can_allocate(&Storage::GpuShared) && !Device::Host.can_allocate(&Storage::GpuShared));
    }
}
