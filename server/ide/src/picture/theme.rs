//! Colours. Red and amber are kept for errors and warnings.

use sdfg_ir::{Severity, Storage};

use super::tree::Kind;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    Light,
    Dark,
}

pub type Colour = &'static str;

#[derive(Clone, Copy)]
pub struct Paint {
    pub fill: Colour,
    pub stroke: Colour,
}

impl Theme {
    pub const ALL: [Theme; 2] = [Theme::Light, Theme::Dark];

    pub fn name(self) -> &'static str {
        self.pick("light", "dark")
    }

    pub fn from_name(name: &str) -> Option<Theme> {
        Theme::ALL.into_iter().find(|theme| theme.name() == name)
    }

    fn pick<T>(self, light: T, dark: T) -> T {
        if self == Theme::Light { light } else { dark }
    }

    /// Each is a fill and a stroke.
    fn paint(self, light: [Colour; 2], dark: [Colour; 2]) -> Paint {
        let [fill, stroke] = self.pick(light, dark);
        Paint { fill, stroke }
    }

    pub(super) fn background(self) -> Colour {
        self.pick("#ffffff", "#1b1d21")
    }

    pub(super) fn text(self) -> Colour {
        self.pick("#1c2330", "#e2e6ec")
    }

    pub(super) fn note(self) -> Colour {
        self.pick("#5d6878", "#9ba5b4")
    }

    /// The band at a map's entry and exit.
    pub(super) fn band(self) -> Colour {
        self.pick("#dde4fb", "#323a5e")
    }

    pub(super) fn keyword(self, kind: Kind) -> Colour {
        match kind {
            Kind::Map => self.pick("#3547a8", "#aebbff"),
            Kind::Loop | Kind::Jump => self.pick("#7a3aa8", "#d2a8f5"),
            Kind::Conditional | Kind::Branch => self.pick("#0f6f68", "#74d3c8"),
            Kind::State | Kind::Region | Kind::Nested => self.note(),
            _ => self.text(),
        }
    }

    pub(super) fn of_kind(self, kind: Kind) -> Paint {
        match kind {
            Kind::Graph => Paint { fill: self.background(), stroke: self.background() },
            Kind::State => self.paint(["#f4f6f9", "#c3cbd7"], ["#24272d", "#454c58"]),
            Kind::Loop | Kind::Jump => self.paint(["#fbf8fe", "#c3a3de"], ["#241f2b", "#74569a"]),
            Kind::Conditional | Kind::Branch => self.paint(["#f5fcfa", "#8cc7bf"], ["#1b2727", "#3c7771"]),
            Kind::Region | Kind::Nested => self.paint(["#ffffff", "#98a3b3"], ["#1b1d21", "#687284"]),
            Kind::Map => self.paint(["#fafbff", "#8f9fe0"], ["#20232f", "#5c6ab0"]),
            Kind::Tasklet | Kind::Unknown => self.paint(["#ffffff", "#4c5668"], ["#15171a", "#97a1b2"]),
            Kind::Library => self.paint(["#e9ecf1", "#4c5668"], ["#363b45", "#97a1b2"]),
            Kind::Access => self.of_storage(None),
            Kind::Memlet => self.paint(["none", "#677285"], ["none", "#8f9aab"]),
            Kind::Transition => self.paint(["none", "#3d6fc2"], ["none", "#74a3ee"]),
        }
    }

    pub(super) fn of_storage(self, storage: Option<&Storage>) -> Paint {
        use Storage::*;
        match storage {
            Some(CpuHeap) => self.paint(["#d5e8ff", "#3577c9"], ["#1d3a5f", "#6aa9f4"]),
            Some(CpuPinned) => self.paint(["#cdf3fa", "#14869c"], ["#124450", "#4fc6dc"]),
            Some(CpuThreadLocal) => self.paint(["#dfdcff", "#5d51c9"], ["#322d66", "#a39aff"]),
            Some(Register | SveRegister) => self.paint(["#f1ebdf", "#8a7550"], ["#403a2e", "#bba67e"]),
            Some(GpuGlobal) => self.paint(["#d2f2d4", "#2c8a3b"], ["#1b4524", "#62c872"]),
            Some(GpuShared) => self.paint(["#ecf7b8", "#738c0c"], ["#3d4812", "#b4d13d"]),
            Some(FpgaGlobal) => self.paint(["#ead7fb", "#8540c2"], ["#43265f", "#bf8af0"]),
            Some(FpgaRegisters) => self.paint(["#fadcf7", "#ab3aa6"], ["#4e2450", "#e48be0"]),
            Some(FpgaLocal) => self.paint(["#c9f2e6", "#12866a"], ["#12463a", "#4fd1b0"]),
            Some(FpgaShiftRegister) => self.paint(["#d3dfe8", "#3f6580"], ["#2a3f4d", "#86afcc"]),
            Some(Default | SnitchTcdm | SnitchL2 | SnitchSsr | Unknown(_)) | None => {
                self.paint(["#e8e8ea", "#72757c"], ["#383a3f", "#9c9fa7"])
            }
        }
    }

    pub(super) fn of_severity(self, severity: Severity) -> Paint {
        match severity {
            Severity::Error => self.paint(["#ffe5e5", "#d61f2c"], ["#4a1d21", "#ff6166"]),
            Severity::Warning | Severity::Hint => self.paint(["#fff2d1", "#b87400"], ["#433411", "#f2b632"]),
        }
    }
}
