//! The context of a call: progress, warnings, skipped inputs and cancellation.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bob_viewpoints::ProgressCallback;

use crate::error::{Error, Result};
use crate::event::{Stage, TaskEvent};
use crate::warning::{Warning, WarningKind};

/// A flag that cancels calls from another thread. Its clones share the flag.
#[derive(Debug, Clone, Default)]
pub struct CancellationToken(Arc<AtomicBool>);

impl CancellationToken {
    /// Makes each call that uses this token return [`Error::Cancelled`] at its next check.
    ///
    /// A call checks between files, tunes and melodies, and between the candidates of viewpoint
    /// selection.
    pub fn request_cancellation(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Returns whether cancellation has been requested.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

type EventHandler = Box<dyn Fn(TaskEvent) + Send + Sync>;

/// The channel between a call and its caller. This crate prints nothing.
///
/// A context keeps the warnings and skipped inputs of the calls that use it until they are taken. To
/// receive them as they occur, together with progress, set an event handler.
///
/// ```
/// use bob_api::{Input, ReadOptions, TaskContext, TaskEvent};
///
/// let context = TaskContext::new().with_event_handler(|event| {
///     if let TaskEvent::Skipped(error) = event {
///         eprintln!("skipped {error}");
///     }
/// });
/// let inputs = [Input::from_bytes("blues", "| C7 | F7 |"), Input::from_bytes("empty", "")];
/// let music = bob_api::read_music(&inputs, &ReadOptions::default(), &context)?;
/// assert_eq!(music.pieces().len(), 1);
/// assert_eq!(context.take_skipped_inputs().len(), 1);
/// # Ok::<(), bob_api::Error>(())
/// ```
#[derive(Default)]
pub struct TaskContext {
    event_handler: Option<EventHandler>,
    cancellation: CancellationToken,
    output_paths: Vec<PathBuf>,
    warnings: Mutex<Vec<Warning>>,
    skipped_inputs: Mutex<Vec<Error>>,
    is_partial: AtomicBool,
}

/// The unwinding payload that leaves a cancelled stage.
struct CancelledStage;

impl TaskContext {
    /// Creates a context that has no event handler and is never cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Passes each event to `handler`, which may be called from several worker threads at once.
    pub fn with_event_handler(self, handler: impl Fn(TaskEvent) + Send + Sync + 'static) -> Self {
        Self { event_handler: Some(Box::new(handler)), ..self }
    }

    /// Lets `token` cancel the calls that use this context.
    pub fn with_cancellation(self, token: CancellationToken) -> Self {
        Self { cancellation: token, ..self }
    }

    /// Declares the files to which the caller will save the result.
    ///
    /// Saving never replaces an input. With this declaration, a call also fails before its slow
    /// stages if one of `paths` is an input.
    pub fn set_output_paths(&mut self, paths: &[impl AsRef<Path>]) {
        self.output_paths = paths.iter().map(|path| path.as_ref().to_owned()).collect();
    }

    /// Removes and returns the warnings so far.
    pub fn take_warnings(&self) -> Vec<Warning> {
        std::mem::take(&mut lock_list(&self.warnings))
    }

    /// Removes and returns the error of each file or tune that has been skipped so far.
    pub fn take_skipped_inputs(&self) -> Vec<Error> {
        std::mem::take(&mut lock_list(&self.skipped_inputs))
    }

    /// Returns whether a result lacks some tunes because their inputs were skipped.
    ///
    /// A call that needs one tune from a directory may skip other files there and still be complete.
    pub fn is_partial(&self) -> bool {
        self.is_partial.load(Ordering::Relaxed)
    }

    pub(crate) fn mark_partial(&self) {
        self.is_partial.store(true, Ordering::Relaxed);
    }

    pub(crate) fn output_paths(&self) -> &[PathBuf] {
        &self.output_paths
    }

    pub(crate) fn emit_event(&self, event: TaskEvent) {
        if let Some(handler) = &self.event_handler {
            handler(event);
        }
    }

    pub(crate) fn report_warning(&self, location: &str, kind: WarningKind) {
        let warning = Warning { location: location.to_owned(), kind };
        self.emit_event(TaskEvent::Warning(&warning));
        lock_list(&self.warnings).push(warning);
    }

    pub(crate) fn report_skipped(&self, error: Error) {
        self.emit_event(TaskEvent::Skipped(&error));
        lock_list(&self.skipped_inputs).push(error);
    }

    /// Returns [`Error::Cancelled`] if cancellation has been requested.
    pub(crate) fn check_cancelled(&self) -> Result<()> {
        if self.cancellation.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Reports `error` as a skipped input that the result does not depend on.
    pub(crate) fn report_unneeded(&self, error: Error) {
        self.emit_event(TaskEvent::SkippedUnneeded(&error));
        lock_list(&self.skipped_inputs).push(error);
    }

    /// Returns the successful values of `results`, reports each error as a skipped input, and then
    /// marks the result as partial.
    ///
    /// If nothing succeeded, the last error is returned instead of being reported.
    pub(crate) fn collect_successes<T>(&self, results: Vec<Result<T>>) -> Result<Vec<T>> {
        self.check_cancelled()?;
        let mut values = Vec::new();
        let mut errors = Vec::new();
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(error) => errors.push(error),
            }
        }
        let fatal_error = errors.pop_if(|_| values.is_empty());
        if fatal_error.is_none() && !errors.is_empty() {
            self.mark_partial();
        }
        for error in errors {
            self.report_skipped(error);
        }
        match fatal_error {
            Some(error) => Err(error),
            None => Ok(values),
        }
    }

    /// Runs `work` as a stage of `total` units. `work` passes each batch of finished units to its
    /// callback, which is also where the stage stops if it is cancelled.
    pub(crate) fn run_stage<T>(
        &self,
        stage: Stage,
        total: usize,
        work: impl FnOnce(ProgressCallback) -> T,
    ) -> Result<T> {
        let counter = AtomicUsize::new(0);
        let add_progress = |units: usize| {
            self.unwind_if_cancelled();
            let completed = counter.fetch_add(units, Ordering::Relaxed) + units;
            self.emit_event(TaskEvent::Progress { stage, completed, total });
        };
        self.run_cancellable(|| {
            add_progress(0);
            work(&add_progress)
        })
    }

    /// Runs `work`, which may call [`Self::unwind_if_cancelled`], and then ends the current stage.
    pub(crate) fn run_cancellable<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        let outcome = catch_unwind(AssertUnwindSafe(work));
        self.emit_event(TaskEvent::StageEnded);
        match outcome {
            Ok(value) => self.check_cancelled().map(|()| value),
            Err(payload) if payload.is::<CancelledStage>() => Err(Error::Cancelled),
            Err(payload) => resume_unwind(payload),
        }
    }

    /// Unwinds to the enclosing [`Self::run_cancellable`] if cancellation has been requested.
    ///
    /// The progress callbacks of the models cannot return an error, so unwinding is the only way out
    /// of their loops. It does not run the panic hook. Where panics abort, the stage runs to its end.
    pub(crate) fn unwind_if_cancelled(&self) {
        if cfg!(panic = "unwind") && self.cancellation.is_cancelled() {
            resume_unwind(Box::new(CancelledStage));
        }
    }
}

impl fmt::Debug for TaskContext {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("TaskContext")
            .field("cancellation", &self.cancellation)
            .field("output_paths", &self.output_paths)
            .finish_non_exhaustive()
    }
}

/// Locks `list`. Poisoning is ignored, because a push or a take cannot leave a list inconsistent.
fn lock_list<T>(list: &Mutex<Vec<T>>) -> MutexGuard<'_, Vec<T>> {
    list.lock().unwrap_or_else(PoisonError::into_inner)
}
