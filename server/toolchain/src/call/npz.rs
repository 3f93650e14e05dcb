//! NumPy's archives of arrays.

use std::fs;
use std::io::{self, BufReader, Cursor, Read, Write};
use std::path::Path;

use npyz::{DType, Endianness, NpyFile, Order, TypeChar, TypeStr, WriteOptions, WriterBuilder};
use sdfg_ir::{Kind, Name, Prim};
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::array::{Array, Layout};
use super::element::{Element, Field};
use crate::error::{Error, fail};
use crate::staged::Staged;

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
            Err(cause) => {
                let cause = other_kind(path).map_or(cause.to_string(), String::from);
                fail!("{} is not an .npz archive, such as `numpy.savez` writes: {cause}", path.display())
            }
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

/// What people take for an archive.
fn other_kind(path: &Path) -> Option<&'static str> {
    let mut start = Vec::new();
    // A pipe cannot be read again.
    path.is_file().then_some(())?;
    fs::File::open(path).ok()?.take(64).read_to_end(&mut start).ok()?;
    let kinds = [
        (sdfg_formats::is_lfs_pointer(&start), "it is a Git LFS pointer; fetch the file with `git lfs pull`"),
        (sdfg_formats::is_pickle(&start), "it is a Python pickle"),
        (start.starts_with(b"\x93NUMPY"), "it is one array without a name, as `numpy.save` writes"),
    ];
    kinds.into_iter().find_map(|(is_it, kind)| is_it.then_some(kind))
}

/// NumPy's name for a type, without the byte order.
fn type_code(prim: Prim) -> String {
    let letter = match prim.kind() {
        Kind::Bool => 'b',
        Kind::Signed => 'i',
        Kind::Unsigned => 'u',
        Kind::Float if prim.is_narrow_float() && prim != Prim::Float16 => 'V',
        Kind::Float => 'f',
        Kind::Complex => 'c',
    };
    format!("{letter}{}", prim.bytes())
}

fn number_type(plain: &TypeStr) -> Option<Prim> {
    let code = format!("{}{}", plain.type_char(), plain.size_field());
    Prim::ALL.iter().copied().find(|prim| type_code(*prim) == code).filter(|_| plain.type_char() != TypeChar::RawData)
}

/// With the byte order of each of its parts. A record's padding is a field without a name.
fn element_type(dtype: &DType) -> Option<(Element, Vec<Endianness>)> {
    match dtype {
        DType::Plain(plain) if plain.type_char() == TypeChar::RawData && matches!(plain.size_field(), 1 | 2) => {
            Some((Element::Bytes(plain.size_field() as usize), Vec::new()))
        }
        DType::Plain(plain) => Some((Element::Number(number_type(plain)?), vec![plain.endianness()])),
        DType::Record(members) => {
            let (mut fields, mut orders, mut offset) = (Vec::new(), Vec::new(), 0usize);
            for member in members {
                let DType::Plain(plain) = &member.dtype else { return None };
                if !member.name.is_empty() {
                    fields.push(Field { name: member.name.as_str().into(), prim: number_type(plain)?, offset });
                    orders.push(plain.endianness());
                }
                offset = offset.checked_add(plain.num_bytes()?)?;
            }
            (!fields.is_empty()).then(|| (Element::Record(fields.into(), offset), orders))
        }
        DType::Array(..) => None,
    }
}

fn read_npy(entry: impl Read) -> io::Result<Array> {
    let file = NpyFile::new(entry)?;
    let dtype = file.dtype();
    let unsupported = || io::Error::other(format!("its type {} is not a number that a kernel takes", dtype.descr()));
    let (element, orders) = element_type(&dtype).ok_or_else(unsupported)?;

    let shape = file.shape().iter().map(|extent| usize::try_from(*extent).ok()).collect::<Option<_>>();
    let layout = shape.and_then(|shape| Layout::dense(element.clone(), shape, file.order() == Order::Fortran));
    let layout = layout.ok_or_else(|| io::Error::other("its shape is too large"))?;
    let mut bytes = Vec::new();
    // Asking for one byte more reaches the entry's end, where its checksum is verified.
    file.into_inner().take(layout.bytes as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() != layout.bytes {
        return Err(io::Error::other(format!("its data is not the {} bytes that its shape needs", layout.bytes)));
    }
    for ((prim, offset), order) in element.parts().into_iter().zip(orders) {
        let numbers = bytes.chunks_exact_mut(element.bytes()).map(|element| &mut element[offset..][..prim.bytes()]);
        if prim == Prim::Bool {
            numbers.for_each(|truth| truth[0] = u8::from(truth[0] != 0));
        } else if order != Endianness::of_machine() && order != Endianness::Irrelevant {
            numbers.flat_map(|number| number.chunks_exact_mut(prim.real().bytes())).for_each(<[u8]>::reverse);
        }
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
    let plain = |prim: Prim| {
        let code = type_code(prim);
        let order =
            if prim.bytes() == 1 || code.starts_with('V') { Endianness::Irrelevant } else { Endianness::of_machine() };
        format!("{order}{code}").parse().map(DType::Plain).map_err(io::Error::other)
    };
    for (name, array) in arrays {
        zip.start_file(format!("{name}.npy"), options)?;
        let mut shape: Vec<_> = array.layout.shape.iter().map(|extent| *extent as u64).collect();
        let (dtype, bytes) = match array.layout.element.clone() {
            Element::Record(fields, _) => {
                let member = |it: &Field| Ok(npyz::Field { name: it.name.to_string(), dtype: plain(it.prim)? });
                let packed = Element::record(fields.iter().map(|it| (it.name.clone(), it.prim)).collect(), false);
                let packed = array.as_elements(&packed).expect("it has the same fields");
                (DType::Record(fields.iter().map(member).collect::<io::Result<_>>()?), packed.bytes)
            }
            element => {
                shape.extend(if let Element::Vector(_, lanes) = element { Some(lanes as u64) } else { None });
                (plain(element.parts()[0].0)?, array.bytes)
            }
        };
        WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(&mut zip).write_header_only()?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
