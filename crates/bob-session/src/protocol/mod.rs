//! The protocol between the page and the session.
//!
//! A *connection* carries [`ClientMessage`]s and [`MicrophoneBlock`]s to the session, and
//! [`ServerMessage`]s and audio back. Audio is interleaved 16-bit little-endian stereo. Every
//! `time` is in seconds from the first frame of the connection's audio, and every beat is a
//! quarter note. Outside a connection, an [`ApiRequest`] gets an [`ApiResponse`] of the same
//! `type`, or an [`ApiFailure`].
//!
//! The page's types, `web/protocol.d.ts`, are generated from these. After a change, run
//! `BOB_UPDATE_PROTOCOL=1 cargo test -p bob-session --test protocol`.

mod api;
mod client;
mod failure;
mod server;
mod settings;
mod study;
mod typescript;
mod views;

pub use api::*;
pub use client::*;
pub use failure::*;
pub use server::*;
pub use settings::*;
pub use study::*;
pub use typescript::generate_typescript;
pub use views::*;
