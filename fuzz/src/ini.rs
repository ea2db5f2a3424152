//! An Ansible INI inventory gives the same devices with Windows' line ends and a byte order mark.

#![no_main]

use std::path::Path;

fn devices(folder: &Path, text: &str) -> Result<Vec<String>, String> {
    std::fs::write(folder.join("hosts.ini"), text).unwrap();
    let network = netsextant_inventory::load(&folder.join("netsextant.yaml"), &|_| None);
    let inventory = network.map_err(|error| error.to_string())?.inventory;
    Ok(inventory.hosts().iter().map(|host| format!("{host:?}")).collect())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (text, folder) =
        (String::from_utf8_lossy(input).replace(['\r', '\u{feff}'], ""), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("netsextant.yaml"), "sources: [{ansible: hosts.ini}]").unwrap();
    let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(devices(folder.path(), &text), devices(folder.path(), &from_windows));
});
