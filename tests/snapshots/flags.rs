//! Every command's arguments, as `--help` lists them, without the descriptions.

use crate::directory::TestDirectory;
use crate::snapshot::assert_snapshot;

/// The deepest indentation of a line that starts an entry in `--help`, in spaces.
const MAX_ENTRY_INDENT: usize = 6;

/// One command, positional argument or flag in the output of `--help`.
struct HelpEntry<'a> {
    /// The names and the value name, such as `-o, --output <OUT>`.
    signature: &'a str,
    /// The trimmed lines of the description.
    lines: Vec<&'a str>,
}

impl HelpEntry<'_> {
    /// Returns the value of the last annotation `[{name}: value]` in the description.
    fn find_annotation(&self, name: &str) -> Option<String> {
        let description = self.lines.join(" ");
        let (_, remainder) = description.rsplit_once(&format!("[{name}: "))?;
        Some(remainder.split_once(']')?.0.to_owned())
    }

    /// Returns the possible values, which clap prints as an annotation or as a bulleted list.
    fn find_possible_values(&self) -> Option<String> {
        let Some(heading_index) = self.lines.iter().position(|line| *line == "Possible values:")
        else {
            return self.find_annotation("possible values");
        };
        let values: Vec<_> = self.lines[heading_index..]
            .iter()
            .filter_map(|line| line.strip_prefix("- ")?.split(':').next())
            .collect();
        Some(values.join(", "))
    }

    /// Formats the signature, the default, the possible values and the environment variable.
    fn format_interface(&self) -> String {
        let mut text = self.signature.to_owned();
        // A default of several words, such as "the top line", is part of the description.
        if let Some(default) = self.find_annotation("default")
            && !default.contains(' ')
        {
            text += &format!(" [default: {default}]");
        }
        if let Some(values) = self.find_possible_values() {
            text += &format!(" [possible values: {values}]");
        }
        if let Some(assignment) = self.find_annotation("env") {
            let (variable, _) = assignment.split_once('=').unwrap();
            text += &format!(" [env: {variable}]");
        }
        text
    }
}

/// Parses the indented entries of `help`, up to its examples.
fn parse_help_entries(help: &str) -> Vec<HelpEntry<'_>> {
    let mut entries: Vec<HelpEntry> = Vec::new();
    for line in help.lines().take_while(|line| !line.starts_with("Example")) {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        if text.is_empty() || indent == 0 {
            continue;
        }
        if indent <= MAX_ENTRY_INDENT {
            let (signature, description) = text.split_once("  ").unwrap_or((text, ""));
            entries.push(HelpEntry { signature, lines: vec![description.trim()] });
        } else if let Some(entry) = entries.last_mut() {
            entry.lines.push(text);
        }
    }
    entries
}

/// Formats the usage line and the arguments of `command`. Flags are sorted, because their order and
/// their headings are not part of the interface.
fn describe_command(directory: &TestDirectory, command: &str) -> String {
    let help = directory.run_bob(&format!("{command} --help"));
    let usage = help.lines().find_map(|line| line.strip_prefix("Usage: ")).unwrap();
    let (_binary_name, usage) = usage.split_once(' ').unwrap();
    let (mut flags, positionals): (Vec<_>, Vec<_>) = parse_help_entries(&help)
        .iter()
        .map(HelpEntry::format_interface)
        .partition(|line| line.starts_with('-'));
    flags.sort();
    format!("bob {usage}\n  {}\n", [positionals, flags].concat().join("\n  "))
}

#[test]
fn flags_of_every_command() {
    let directory = TestDirectory::new();
    let mut sections = vec![describe_command(&directory, "")];
    for entry in parse_help_entries(&directory.run_bob("--help")) {
        if !entry.signature.starts_with('-') && entry.signature != "help" {
            sections.push(describe_command(&directory, entry.signature));
        }
    }
    assert_snapshot("flags", &sections.join("\n"));
}

/// The scripts quote the descriptions, so they are not compared with snapshots.
#[test]
fn completion_scripts_list_commands_and_flags() {
    let directory = TestDirectory::new();
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = directory.run_bob(&format!("completions {shell}"));
        assert!(script.contains("counterpoint") && script.contains("ltm-order-bound"), "{shell}");
    }
}
