//! Generates the page's TypeScript declarations from the protocol types.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use super::api::{ApiFailure, ApiRequest, ApiResponse, ExportRequest};
use super::client::ClientMessage;
use super::server::ServerMessage;
use super::study::ClipRequest;

const HEADER: &str = "\
// Generated from crates/bob-session/src/protocol. Do not edit. To regenerate, run
// BOB_UPDATE_PROTOCOL=1 cargo test -p bob-session --test protocol
";

const MAPPED_TYPES: &str = r#"
/** Maps the `type` of each request to its other fields. */
export type ApiRequestMap = { [Request in ApiRequest as Request["type"]]: Omit<Request, "type"> };

/** Maps the `type` of each request or upload to the `result` of its response. */
export type ApiResponseMap = { [Response in ApiResponse as Response["type"]]: Response["result"] };

/** Maps the `type` of each server message to the message. */
export type ServerMessageMap = { [Message in ServerMessage as Message["type"]]: Message };
"#;

/// Returns the content of `web/protocol.d.ts`.
pub fn generate_typescript() -> String {
    let mut collector = DeclarationCollector::default();
    collector.visit::<ClientMessage>();
    collector.visit::<ServerMessage>();
    collector.visit::<ApiRequest>();
    collector.visit::<ApiResponse>();
    collector.visit::<ApiFailure>();
    collector.visit::<ExportRequest>();
    collector.visit::<ClipRequest>();
    let declarations: String = collector.declarations.into_values().collect();
    let source = format!("{HEADER}{declarations}{MAPPED_TYPES}");
    source.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

/// Collects the declarations of the visited types and of their transitive dependencies.
#[derive(Default)]
struct DeclarationCollector {
    config: Config,
    /// The declarations by type name.
    declarations: BTreeMap<String, String>,
}

impl TypeVisitor for DeclarationCollector {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only derived types have an output path. Primitives and containers need no declaration.
        if T::output_path().is_none() || self.declarations.contains_key(&T::ident(&self.config)) {
            return;
        }
        let docs = T::docs().unwrap_or_default();
        let declaration = format!("\n{docs}export {}\n", T::decl(&self.config));
        self.declarations.insert(T::ident(&self.config), declaration);
        T::visit_dependencies(self);
    }
}
