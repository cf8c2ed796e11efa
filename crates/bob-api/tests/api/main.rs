//! Tests of the library's public interface.

mod cancellation;
mod errors;
mod events;
mod export;
mod fixtures;
mod inputs;
