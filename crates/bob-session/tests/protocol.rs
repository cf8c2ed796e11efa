//! Checks that the page's generated type declarations match the protocol.

use bob_session::protocol::generate_typescript;

const DECLARATIONS_PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/protocol.d.ts");

#[test]
fn typescript_declarations_are_up_to_date() {
    let expected = generate_typescript();
    if std::env::var_os("BOB_UPDATE_PROTOCOL").is_some() {
        std::fs::write(DECLARATIONS_PATH, &expected).unwrap();
    }
    let actual = std::fs::read_to_string(DECLARATIONS_PATH).unwrap();
    assert!(
        actual.lines().eq(expected.lines()),
        "web/protocol.d.ts is stale; rerun this test with BOB_UPDATE_PROTOCOL=1"
    );
}
