//! The build script, which generates the built-in SoundFont as `bank.sf2` in `OUT_DIR`.

mod presets;
mod recording;
mod sf2;

use std::path::PathBuf;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=bank");
    let output_directory =
        PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo must set OUT_DIR"));
    let bytes = sf2::encode_sound_font(&presets::build_presets());
    std::fs::write(output_directory.join("bank.sf2"), bytes)
}
