//! Matching of a user's port name against the available ports.

use crate::config::{ExternalPort, LocalPort};
use crate::error::MidiError;

/// Returns the only one of `ports` whose name or alias contains `name`, ignoring case. An exact
/// match takes precedence over partial ones.
///
/// Fails if no port matches, or several do. `local_port` is used only in the error.
pub(crate) fn select_port(
    local_port: LocalPort,
    name: &str,
    ports: Vec<ExternalPort>,
) -> Result<ExternalPort, MidiError> {
    let pattern = name.to_lowercase();
    let mut matches = filter_ports(&ports, |port_name| port_name == pattern);
    if matches.is_empty() {
        matches = filter_ports(&ports, |port_name| port_name.contains(&pattern));
    }
    let name = name.to_owned();
    match matches.len() {
        0 => Err(MidiError::PortNotFound { local_port, name, ports }),
        1 => Ok(matches.remove(0)),
        _ => Err(MidiError::AmbiguousPortName { local_port, name, ports: matches }),
    }
}

/// Returns those `ports` that have a name or alias whose lowercase form satisfies `is_match`.
fn filter_ports(ports: &[ExternalPort], is_match: impl Fn(&str) -> bool) -> Vec<ExternalPort> {
    let has_matching_name = |port: &&ExternalPort| {
        port.aliases.iter().chain([&port.name]).any(|name| is_match(&name.to_lowercase()))
    };
    ports.iter().filter(has_matching_name).cloned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn select_test_port(name: &str) -> Result<ExternalPort, MidiError> {
        let ports = vec![
            ExternalPort {
                name: "system:midi_1".to_owned(),
                aliases: vec!["Keystation".to_owned()],
            },
            ExternalPort { name: "system:midi_10".to_owned(), aliases: Vec::new() },
        ];
        select_port(LocalPort::In, name, ports)
    }

    #[test]
    fn select_port_matches_aliases_and_prefers_exact_names() {
        assert_eq!(select_test_port("KEYS").unwrap().name, "system:midi_1");
        assert_eq!(select_test_port("System:midi_1").unwrap().name, "system:midi_1");
    }

    #[test]
    fn unknown_or_ambiguous_name_error_lists_the_ports() {
        for name in ["piano", "midi_1"] {
            let message = select_test_port(name).unwrap_err().to_string();
            assert!(message.ends_with("\n  system:midi_1 = Keystation\n  system:midi_10"));
        }
    }
}
