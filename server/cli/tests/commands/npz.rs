//! Writes and reads archives by NumPy's description of the format, independently of the product.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub dtype: String,
    pub fortran: bool,
    pub shape: Vec<usize>,
    pub bytes: Vec<u8>,
}

pub fn raw(dtype: &str, shape: &[usize], bytes: impl IntoIterator<Item = u8>) -> Entry {
    Entry { dtype: dtype.into(), fortran: false, shape: shape.into(), bytes: bytes.into_iter().collect() }
}

pub fn doubles(shape: &[usize], values: impl IntoIterator<Item = i32>) -> Entry {
    raw("<f8", shape, values.into_iter().flat_map(|value| f64::from(value).to_le_bytes()))
}

pub fn integer(value: i64) -> Entry {
    raw("<i8", &[], value.to_le_bytes())
}

/// Compressed, as by `numpy.savez_compressed`.
pub fn save(path: &Path, entries: &[(&str, Entry)]) {
    let mut zip = ZipWriter::new(File::create(path).unwrap());
    for (name, Entry { dtype, fortran, shape, bytes }) in entries {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
        zip.start_file(format!("{name}.npy"), options).unwrap();
        let shape: String = shape.iter().map(|extent| format!("{extent},")).collect();
        let fortran = if *fortran { "True" } else { "False" };
        let dtype = if dtype.starts_with('[') { dtype.clone() } else { format!("'{dtype}'") };
        let header =
            format!("{:117}\n", format!("{{'descr': {dtype}, 'fortran_order': {fortran}, 'shape': ({shape})}}"));
        let length = u16::try_from(header.len()).unwrap().to_le_bytes();
        zip.write_all(&[&b"\x93NUMPY\x01\x00"[..], &length, header.as_bytes(), bytes].concat()).unwrap();
    }
    zip.finish().unwrap();
}

pub fn load(path: &Path) -> BTreeMap<String, Entry> {
    let mut zip = ZipArchive::new(File::open(path).unwrap()).unwrap();
    let count = zip.len();
    let entry = |index| {
        let mut file = zip.by_index(index).unwrap();
        let mut contents = Vec::new();
        file.read_to_end(&mut contents).unwrap();
        let (header, bytes) = contents[10..].split_at(u16::from_le_bytes([contents[8], contents[9]]).into());
        let header = std::str::from_utf8(header).unwrap();
        let between = |open: &str, close| header.split_once(open).unwrap().1.split_once(close).unwrap().0;
        let shape: Vec<_> =
            between("'shape': (", ')').split(',').filter_map(|extent| extent.trim().parse().ok()).collect();
        let entry = Entry {
            fortran: header.contains("True"),
            ..raw(between("'descr': ", ',').trim_matches('\''), &shape, bytes.to_vec())
        };
        (file.enclosed_name().unwrap().file_stem().unwrap().to_str().unwrap().to_owned(), entry)
    };
    (0..count).map(entry).collect()
}
