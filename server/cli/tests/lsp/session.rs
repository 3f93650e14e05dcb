//! From a mistake in the editor to the right numbers.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::client::{Client, file_uri, find};
use crate::{cpu_graph, faulty_gpu_graph};

const CALLER: &str = r#"
#include <cstdio>
#include "affine.generated/affine.h"

int main() {
    double a[4] = {0.0, 1.5, -2.0, 100.25}, b[4] = {};
    void* handle = __dace_init_affine(4);
    __program_affine(handle, a, b, 4);
    std::printf("%g %g %g %g", b[0], b[1], b[2], b[3]);
    return __dace_exit_affine(handle);
}
"#;

#[test]
fn fix_a_storage_mistake_then_generate_compile_and_run() {
    let folder = tempfile::tempdir().unwrap();
    let mut client = Client::start();

    let mut gpu = client.open(&file_uri(&folder.path().join("double.sdfg")), &faulty_gpu_graph().text());
    let [error] = &client.diagnostics(&gpu)[..] else { panic!("expected one diagnostic") };
    assert_eq!((&error["severity"], &error["code"]), (&json!(1), &json!("inaccessible-storage")), "{error:#}");
    let inner_memlet = find(&gpu.text, &["\"dst_connector\": \"a\"", "\"A\""]);
    assert_eq!(error["range"], client.range(&gpu.text, inner_memlet), "{error:#}");
    let related: Vec<_> = error["relatedInformation"].as_array().unwrap().iter().map(|it| &it["location"]).collect();
    for cause in ["\"CPU_Heap\"", "\"GPU_Device\""] {
        let location = json!({"uri": gpu.uri, "range": client.range(&gpu.text, find(&gpu.text, &[cause]))});
        assert!(related.contains(&&location), "{cause} is not related to {error:#}");
    }

    client.replace(&mut gpu, &["CPU_Heap"], "GPU_Global");
    assert_eq!(client.diagnostics(&gpu).len(), 0);

    let hover = client.hover(&gpu, &["AccessNode"]).unwrap();
    assert!(hover.contains("`A: float64[N]`") && hover.contains("Storage: `GPU_Global`"), "{hover}");
    assert!(client.hover(&gpu, &["MapEntry"]).unwrap().contains("Schedule: `GPU_Device`"));

    let cpu = client.open(&file_uri(&folder.path().join("affine.sdfg")), &cpu_graph().text());
    assert_eq!(client.diagnostics(&cpu).len(), 0);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0, "opening a graph writes nothing");
    let result = client.command("sdfg.generate", json!({"uri": cpu.uri})).unwrap();

    let prefix = file_uri(folder.path()) + "/";
    let files =
        result["files"].as_array().unwrap().iter().map(|uri| uri.as_str().unwrap().strip_prefix(&prefix).unwrap());
    fs::write(folder.path().join("main.cpp"), CALLER).unwrap();
    let compiled = Command::new(std::env::var_os("CXX").unwrap_or("c++".into()))
        .args(["-std=c++17", "-o", "caller", "main.cpp"])
        .args(files.filter(|file| file.ends_with(".cpp")))
        .current_dir(folder.path())
        .output()
        .unwrap();
    assert!(compiled.status.success(), "{}", String::from_utf8_lossy(&compiled.stderr));
    let ran = Command::new(folder.path().join("caller")).output().unwrap();
    assert!(ran.status.success());
    assert_eq!(String::from_utf8_lossy(&ran.stdout), "1 4 -3 201.5");
}
