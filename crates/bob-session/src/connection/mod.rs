//! The life cycle of one connection.

mod activity;
mod state;
mod task;

pub(crate) use state::{Connection, Effect};
pub(crate) use task::{ConnectionTask, ConnectionTaskOutcome};
