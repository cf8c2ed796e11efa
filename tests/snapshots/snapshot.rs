//! Comparison of text with the snapshot files in `expected/`.

/// Asserts that `text` equals the snapshot `expected/{name}.snap`.
pub fn assert_snapshot(name: &str, text: &str) {
    insta::with_settings!({
        snapshot_path => "expected",
        prepend_module_to_snapshot => false,
        omit_expression => true,
    }, {
        insta::assert_snapshot!(name, text);
    });
}
