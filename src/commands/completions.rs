//! `bob completions`: prints a completion script for a shell.

use anyhow::Result;
use clap_complete::Shell;

use crate::terminal::print_line;

/// Print a script that makes the Tab key complete BoB's commands and options
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  eval "$(bob completions bash)"
  bob completions fish > bob.fish"#)]
pub struct CompletionsArgs {
    /// The shell that will run the script
    #[arg(value_name = "SHELL")]
    shell: Shell,
}

pub fn print_completions(args: CompletionsArgs, mut command: clap::Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "bob", &mut script);
    print_line(String::from_utf8(script)?.trim_end())
}
