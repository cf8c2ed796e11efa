//! Running a library call on worker threads, without the interpreter lock.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use bob_api::{CancellationToken, TaskContext, TaskEvent};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::errors::{KeywordSyntax, to_exception};

/// Worker threads get the usual stack size of a main thread.
const STACK_BYTES: usize = 8 << 20;

/// The longest time for which a pending signal, such as Ctrl-C, goes unnoticed.
const SIGNAL_POLL_INTERVAL: Duration = Duration::from_millis(50);

/// What the workers send to the calling thread.
enum WorkerMessage<T> {
    /// Text for the function of `bob._errors` that is called `handler_name`.
    Event { handler_name: &'static str, text: String },
    /// The result of the task, or the payload of its panic.
    Finished(std::thread::Result<bob_api::Result<T>>),
}

/// Runs `task` and waits for its result, while other Python threads run.
///
/// Each call has its own thread pool, so that calls can overlap and the process can fork between them.
/// Warnings are issued on the calling thread. If one of them or a signal handler raises an exception,
/// it propagates at once, and the task is cancelled in the background.
pub fn run_task<T: Send + 'static>(
    py: Python,
    task: impl FnOnce(&TaskContext) -> bob_api::Result<T> + Send + 'static,
) -> PyResult<T> {
    py.detach(|| {
        let (sender, receiver) = mpsc::channel();
        let token = CancellationToken::default();
        let context = create_context(sender.clone()).with_cancellation(token.clone());
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        let pool = pool.map_err(|error| PyOSError::new_err(error.to_string()))?;
        pool.spawn(move || {
            let result = catch_unwind(AssertUnwindSafe(|| task(&context)));
            // Sending fails only if the caller has stopped waiting.
            let _ = sender.send(WorkerMessage::Finished(result));
        });
        loop {
            let event = match receiver.recv_timeout(SIGNAL_POLL_INTERVAL) {
                Ok(WorkerMessage::Finished(Ok(result))) => return result.map_err(to_exception),
                Ok(WorkerMessage::Finished(Err(payload))) => resume_unwind(payload),
                Ok(WorkerMessage::Event { handler_name, text }) => Some((handler_name, text)),
                Err(_) => None,
            };
            let handled = Python::attach(|py| {
                if let Some((handler_name, text)) = event {
                    py.import("bob._errors")?.call_method1(handler_name, (text,))?;
                }
                py.check_signals()
            });
            if let Err(exception) = handled {
                token.request_cancellation();
                return Err(exception);
            }
        }
    })
}

/// Creates a context that sends its warnings, skipped inputs and selection steps to `sender`.
fn create_context<T: Send + 'static>(sender: Sender<WorkerMessage<T>>) -> TaskContext {
    TaskContext::new().with_event_handler(move |event| {
        let (handler_name, text) = match event {
            TaskEvent::Warning(warning) => ("warn_note", warning.format_message(&KeywordSyntax)),
            TaskEvent::Skipped(error) | TaskEvent::SkippedUnneeded(error) => {
                ("warn_skipped", error.format_message(&KeywordSyntax))
            }
            TaskEvent::Selection(step) => ("print_step", step.to_string()),
            _ => return,
        };
        // Sending fails only if the caller has stopped waiting.
        let _ = sender.send(WorkerMessage::Event { handler_name, text });
    })
}
