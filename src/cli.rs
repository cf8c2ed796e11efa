//! The command line: its subcommands, and the exit status of each outcome.

use std::ffi::OsString;

use bob_api::TaskContext;
use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{
    classify, completions, convert, counterpoint, generate, harmonize, jam, learn, patterns,
    predict, show, thesis, trade, train, transcribe, viewpoints,
};
use crate::terminal::{create_context, print_error};

const EXIT_SUCCESS: u8 = 0;
const EXIT_FAILURE: u8 = 1;
/// The arguments are invalid. This is also the status with which clap exits.
const EXIT_USAGE: u8 = 2;
/// The command succeeded without some inputs that could not be read.
const EXIT_PARTIAL: u8 = 3;

/// BoB learns how you improvise and trades solos with you, over a band.
#[derive(Parser)]
#[command(
    name = "bob",
    version,
    long_version = concat!(env!("CARGO_PKG_VERSION"), "\n\n", include_str!("../CREDITS.md"))
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Seed the random choices, so that a run can be repeated exactly
    #[arg(long = "seed", value_name = "N", global = true, help_heading = None::<&str>)]
    seed: Option<u64>,
}

#[derive(Subcommand)]
enum Command {
    #[command(name = "jam")]
    Jam(jam::JamArgs),
    #[command(name = "learn")]
    Learn(learn::LearnArgs),
    #[command(name = "show")]
    Show(show::ShowArgs),
    #[command(name = "trade")]
    Trade(trade::TradeArgs),
    #[command(name = "transcribe")]
    Transcribe(transcribe::TranscribeArgs),
    #[command(name = "convert")]
    Convert(convert::ConvertArgs),
    #[command(name = "train")]
    Train(train::TrainArgs),
    #[command(name = "predict")]
    Predict(predict::PredictArgs),
    #[command(name = "classify")]
    Classify(classify::ClassifyArgs),
    #[command(name = "generate")]
    Generate(Box<generate::GenerateArgs>),
    #[command(name = "patterns")]
    Patterns(patterns::PatternsArgs),
    #[command(name = "harmonize", alias = "harmonise")]
    Harmonize(harmonize::HarmonizeArgs),
    #[command(name = "counterpoint")]
    Counterpoint(counterpoint::CounterpointArgs),
    #[command(name = "thesis")]
    Thesis(thesis::ThesisArgs),
    /// List the viewpoints that a model can use
    #[command(name = "viewpoints", after_help = "Example:\n  bob viewpoints")]
    Viewpoints,
    #[command(name = "completions")]
    Completions(completions::CompletionsArgs),
}

/// Runs `bob` with `arguments`, of which the first is the program's name, and returns the exit status.
///
/// The status is 1 for an error, 2 for invalid arguments, and 3 if some inputs were skipped. Arguments
/// that cannot be parsed, `--help` and `--version` end the process instead of returning.
pub fn run_cli(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let Cli { command, seed } = Cli::parse_from(arguments);
    let mut context = create_context();
    match run_command(command, seed, &mut context) {
        Ok(()) if context.is_partial() => EXIT_PARTIAL,
        Ok(()) => EXIT_SUCCESS,
        Err(error) => {
            print_error(&error);
            if let Some(bob_api::Error::Option(_)) = error.downcast_ref() {
                eprintln!("\nFor more information, try '--help'.");
                return EXIT_USAGE;
            }
            EXIT_FAILURE
        }
    }
}

fn run_command(
    command: Command,
    seed: Option<u64>,
    context: &mut TaskContext,
) -> anyhow::Result<()> {
    match command {
        Command::Jam(args) => jam::run_jam(args, seed, context),
        Command::Learn(args) => learn::run_learn(args, seed, context),
        Command::Show(args) => show::run_show(args, seed, context),
        Command::Trade(args) => trade::run_trade(args, seed, context),
        Command::Transcribe(args) => transcribe::run_transcribe(args, context),
        Command::Convert(args) => convert::run_convert(args, context),
        Command::Train(args) => train::run_train(args, seed, context),
        Command::Predict(args) => predict::run_predict(args, seed, context),
        Command::Classify(args) => classify::run_classify(args, seed, context),
        Command::Generate(args) => generate::run_generate(*args, seed, context),
        Command::Patterns(args) => patterns::run_patterns(args, context),
        Command::Harmonize(args) => harmonize::run_harmonize(args, seed, context),
        Command::Counterpoint(args) => counterpoint::run_counterpoint(args, context),
        Command::Thesis(args) => thesis::run_thesis(args, seed, context),
        Command::Viewpoints => viewpoints::print_viewpoints(),
        Command::Completions(args) => completions::print_completions(args, Cli::command()),
    }
}
