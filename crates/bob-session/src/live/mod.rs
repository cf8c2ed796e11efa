//! A jam in real time, clocked by a page's audio or by a MIDI sequencer.

mod browser_jam;
mod live_jam;
mod midi_jam;
mod persistence;
mod take_file;

pub(crate) use browser_jam::BrowserJam;
pub(crate) use live_jam::{JamContext, LiveJam};
pub(crate) use midi_jam::MidiJam;
pub(crate) use persistence::{Persistence, PersistenceOutcome, PersistenceTask};
