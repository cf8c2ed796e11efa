//! A range of bars in a stored take, as a lick or as training material.

use std::ops::Range;

use bob_formats::midi;
use bob_jam::{Form, Solo, TrainingSolo};
use bob_music::{Bar, Performance, PlayedNote, Role};
use bob_storage::path::sanitize_file_name;
use bob_storage::{DataDirectory, Take};

use super::collection::find_take_path;
use super::parts::transcribe_solo_parts;
use crate::error::{Result, SessionError};
use crate::protocol::Passage;

/// A take with a valid, non-empty range of its bars.
pub(crate) struct LoadedPassage {
    pub take: Take,
    /// Indices into the take's bars.
    pub bars: Range<usize>,
}

impl LoadedPassage {
    /// Loads the take that `passage` names, and validates its bars.
    pub fn from_storage(directory: &DataDirectory, passage: &Passage) -> Result<Self> {
        let path = find_take_path(directory, passage.collection, &passage.name)?;
        let take = Take::load(directory.storage(), &path)?;
        let bar_count = take.performance.chart.bars.len();
        let first = passage.first_bar.unwrap_or(1);
        let last = passage.last_bar.unwrap_or(bar_count);
        if !(1..=last).contains(&first) || last > bar_count {
            return Err(SessionError::InvalidBarRange { first, last, bar_count });
        }
        Ok(Self { take, bars: first - 1..last })
    }

    /// Returns the passage's bars as a performance that starts at beat 0.
    pub fn extract_performance(&self) -> Performance {
        self.take.performance.extract_bars(self.bars.clone())
    }

    /// Saves the passage as a lick named `title`. Fails if neither soloist plays in it.
    pub fn save_lick(&self, directory: &DataDirectory, title: &str) -> Result<()> {
        let mut lick = self.extract_performance();
        title.clone_into(&mut lick.chart.title);
        if transcribe_solo_parts(&lick).iter().all(|part| part.notes.is_empty()) {
            return Err(SessionError::EmptyLick);
        }
        let storage = directory.storage();
        let stem = sanitize_file_name(title);
        let path = storage.reserve_path(&directory.licks_directory(), &stem, "mid")?;
        Ok(storage.write(&path, &midi::write_performance(&lick))?)
    }

    /// Returns the musician's solo in the passage. Bars in which BoB plays are excluded, because
    /// the musician is accompanying there. Fails if no informative bar remains.
    pub fn extract_training_solo(&self) -> Result<TrainingSolo> {
        let chart = &self.take.performance.chart;
        let notes = Solo::Played(self.take.find_notes(Role::Player).to_vec());
        let mut solo = TrainingSolo::new(notes, &Form::new(chart.clone()), chart.tempo_map.clone());
        let bob_notes = self.take.find_notes(Role::Bob);
        let has_bob_note = |bar: &Bar| {
            let beats = bar.start.to_played()..bar.end().to_played();
            bob_notes
                .iter()
                .any(|note| beats.contains(&(note.onset + PlayedNote::ANTICIPATION_BEATS)))
        };
        solo.selected_bars
            .retain(|index| self.bars.contains(index) && !has_bob_note(&chart.bars[*index]));
        if solo.iter_informative_bars().next().is_none() {
            return Err(SessionError::NoPlayerSolo);
        }
        Ok(solo)
    }
}
