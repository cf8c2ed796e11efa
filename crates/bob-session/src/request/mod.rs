//! Requests outside a connection. Each is handled by one job.

mod handler;
mod types;

pub(crate) use handler::RequestHandler;
pub use types::{Request, RequestId, Response};
