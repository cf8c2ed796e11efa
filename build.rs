//! Rebuilds the crate when a file is added to, changed in or removed from an embedded directory.

fn main() {
    println!("cargo::rerun-if-changed=web");
    println!("cargo::rerun-if-changed=tunes");
}
