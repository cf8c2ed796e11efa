//! Terminal output: results on standard output, and messages and progress bars on standard error.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::Mutex;
use std::time::Duration;

use bob_api::{OptionName, OptionSyntax, Stage, TaskContext, TaskEvent};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const PROGRESS_TEMPLATE: &str = "{spinner} {msg} {wide_bar} {percent}% in {elapsed}";
const PROGRESS_TICK_INTERVAL: Duration = Duration::from_millis(150);

/// Spells each option as its command-line flag.
struct FlagSyntax;

impl OptionSyntax for FlagSyntax {
    fn format_name(&self, option: OptionName) -> String {
        format!("--{}", option.external_name())
    }

    fn format_setting(&self, option: OptionName, value: &str) -> String {
        format!("{} {value}", self.format_name(option))
    }
}

/// Prints a line to standard output. A closed pipe, as when the output goes to `head`, is no error.
pub fn print_line(text: impl Display) -> anyhow::Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Prints a warning to standard error.
pub fn print_note(text: impl Display) {
    eprintln!("note: {text}");
}

/// Prints `error` and its causes on one line of standard error, with options spelled as flags.
pub fn print_error(error: &anyhow::Error) {
    let mut messages = Vec::new();
    for cause in error.chain() {
        // The message of a library error already includes its own causes.
        if let Some(library_error) = cause.downcast_ref::<bob_api::Error>() {
            messages.push(library_error.format_message(&FlagSyntax));
            break;
        }
        messages.push(cause.to_string());
    }
    eprintln!("error: {}", messages.join(": "));
}

/// Creates a context that prints each event. Progress bars appear only if standard error is a
/// terminal, and are erased when their stage ends.
pub fn create_context() -> TaskContext {
    let shows_progress = std::io::stderr().is_terminal();
    let progress_bar = Mutex::new(None::<ProgressBar>);
    TaskContext::new().with_event_handler(move |event| {
        let lock_bar = || progress_bar.lock().expect("no event handler has panicked");
        match event {
            TaskEvent::Progress { stage, completed, total } if shows_progress => {
                let mut bar = lock_bar();
                let bar = bar.get_or_insert_with(|| create_progress_bar(stage));
                bar.set_length(total as u64);
                bar.set_position(completed as u64);
            }
            TaskEvent::StageEnded => *lock_bar() = None,
            TaskEvent::Selection(step) => {
                // If standard output has failed, printing the command's summary reports that.
                let _ = match &*lock_bar() {
                    Some(bar) => bar.suspend(|| print_line(step)),
                    None => print_line(step),
                };
            }
            TaskEvent::Warning(warning) => print_note(warning.format_message(&FlagSyntax)),
            TaskEvent::Skipped(error) => eprintln!("error: {}", error.format_message(&FlagSyntax)),
            TaskEvent::SkippedUnneeded(error) => {
                print_note(format_args!("skipped {}", error.format_message(&FlagSyntax)));
            }
            _ => {}
        }
    })
}

fn create_progress_bar(stage: Stage) -> ProgressBar {
    let style = ProgressStyle::with_template(PROGRESS_TEMPLATE).expect("the template is valid");
    let bar = ProgressBar::new(1)
        .with_style(style)
        .with_message(stage.to_string())
        .with_finish(ProgressFinish::AndClear);
    bar.enable_steady_tick(PROGRESS_TICK_INTERVAL);
    bar
}
