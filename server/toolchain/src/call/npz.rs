//! NumPy's archives of arrays.

use std::fs;
use std::io::{self, BufReader, Cursor, Read, Write};
use std::path::Path;

use npyz::{DType, Endianness, NpyFile, Order, WriteOptions, WriterBuilder};
use sdfg_ir::{Kind, Name, Prim};
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::array::{Array, Layout};
use crate::error::{Error, fail};
use crate::folder::Staged;

pub(super) struct Archive<'a> {
    path: &'a Path,
    zip: ZipArchive<BufReader<fs::File>>,
}

impl<'a> Archive<'a> {
    pub fn open(path: &'a Path) -> Result<Self, Error> {
        let unreadable = |cause| Error::Unreadable(path.to_owned(), cause);
        if path.is_dir() {
            return Err(unreadable(io::ErrorKind::IsADirectory.into()));
        }
        match ZipArchive::new(BufReader::new(fs::File::open(path).map_err(unreadable)?)) {
            Ok(zip) => Ok(Archive { path, zip }),
            Err(cause) => fail!("{} is not an .npz archive, such as `numpy.savez` writes: {cause}", path.display()),
        }
    }

    /// Whether it holds only what `numpy.savez` got without names, and numbered.
    pub fn is_positional(&self) -> bool {
        !self.zip.is_empty() && self.zip.file_names().all(|name| name.is_ok_and(|name| name.starts_with("arr_")))
    }

    /// Only the entries that are asked for are read, so the others may hold anything.
    pub fn read(&mut self, name: &str) -> Result<Option<Array>, Error> {
        let array = match self.zip.by_name(&format!("{name}.npy")) {
            Err(ZipError::FileNotFound) => return Ok(None),
            entry => entry.map_err(io::Error::from).and_then(read_npy),
        };
        array.map(Some).map_err(Error::cannot(&format!("read `{name}` from"), self.path))
    }
}

/// NumPy's name for a type, without the byte order.
fn type_code(prim: Prim) -> String {
    let letter = match prim.kind() {
        Kind::Bool => 'b',
        Kind::Signed => 'i',
        Kind::Unsigned => 'u',
        Kind::Float => 'f',
        Kind::Complex => 'c',
    };
    format!("{letter}{}", prim.bytes())
}

fn read_npy(entry: impl Read) -> io::Result<Array> {
    let file = NpyFile::new(entry)?;
    let dtype = file.dtype();
    let unsupported = || io::Error::other(format!("its type {} is not a number that a kernel takes", dtype.descr()));
    let DType::Plain(plain) = &dtype else { return Err(unsupported()) };
    let code = format!("{}{}", plain.type_char(), plain.size_field());
    let known = Prim::ALL.iter().find(|prim| prim.cpp().is_some() && type_code(**prim) == code);
    let prim = *known.ok_or_else(unsupported)?;

    let shape = file.shape().iter().map(|extent| usize::try_from(*extent).ok()).collect::<Option<_>>();
    let layout = shape.and_then(|shape| Layout::dense(prim, shape, file.order() == Order::Fortran));
    let layout = layout.ok_or_else(|| io::Error::other("its shape is too large"))?;
    let mut bytes = Vec::new();
    // Asking for one byte more reaches the entry's end, where its checksum is verified.
    file.into_inner().take(layout.bytes as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() != layout.bytes {
        return Err(io::Error::other(format!("its data is not the {} bytes that its shape needs", layout.bytes)));
    }
    if plain.endianness() != Endianness::of_machine() && plain.endianness() != Endianness::Irrelevant {
        bytes.chunks_exact_mut(prim.real().bytes()).for_each(<[u8]>::reverse);
    }
    if prim == Prim::Bool {
        bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    }
    Ok(Array { layout, bytes })
}

/// `arrays` are row-major.
pub(super) fn write<'a>(path: &Path, arrays: impl Iterator<Item = (&'a Name, Array)>) -> Result<(), Error> {
    let contents = archived(arrays).map_err(Error::cannot("write", path))?;
    // A link, a pipe or a device must stay what it is.
    if path.symlink_metadata().is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, contents).map_err(Error::cannot("write", path));
    }
    Staged::new(path, &contents)?.commit()
}

fn archived<'a>(arrays: impl Iterator<Item = (&'a Name, Array)>) -> io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    for (name, Array { layout, bytes }) in arrays {
        zip.start_file(format!("{name}.npy"), options)?;
        let order = if layout.prim.bytes() == 1 { Endianness::Irrelevant } else { Endianness::of_machine() };
        let dtype = DType::Plain(format!("{order}{}", type_code(layout.prim)).parse().map_err(io::Error::other)?);
        let shape: Vec<_> = layout.shape.iter().map(|extent| *extent as u64).collect();
        WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(&mut zip).write_header_only()?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
