//! The state that viewpoints need about the notes processed so far.
//!
//! A *thread* is the subsequence of a voice's notes that pass a test feature, such as the notes on
//! downbeats.

use std::sync::Arc;

use crate::event::Event;
use crate::feature::Feature;
use crate::feature_context::{EMPTY_HISTORY, FeatureContext, Lookback, NoteHistory};
use crate::interning::find_or_insert;
use crate::slice::VerticalSlice;
use crate::symbol::{Symbol, hash_pair};

/// The greatest number of bars that any feature looks back.
const MAX_LOOKBACK_BARS: i64 = 8;

/// The index of the thread that contains every note of a voice.
const WHOLE_VOICE_THREAD: usize = 0;

/// The part of the history that one term of a viewpoint reads.
#[derive(Debug, Clone, Copy)]
pub struct HistoryDependency {
    /// The test that selects the thread, or `None` for the whole voice.
    pub thread_test: Option<&'static Feature>,
    pub lookback: Lookback,
}

/// The data that a [`MelodyHistory`] must retain for its viewpoints.
#[derive(Debug)]
struct HistoryLayout {
    /// The test of each thread. That of [`WHOLE_VOICE_THREAD`] is `None`.
    thread_tests: Vec<Option<&'static Feature>>,
    /// The distinct pairs of a thread index and a lookback, sorted.
    lookbacks: Vec<(usize, Lookback)>,
    retained_bar_count: i64,
}

/// A [`NoteHistory`] for each thread of each voice. Its size does not grow with the melody's length.
#[derive(Debug, Clone)]
pub struct MelodyHistory {
    layout: Arc<HistoryLayout>,
    /// Indexed by `voice * thread_count + thread`. It grows when a voice has its first note.
    threads: Vec<NoteHistory>,
    slice: VerticalSlice,
}

impl MelodyHistory {
    /// Creates an empty history that retains what `dependencies` require.
    pub fn new(dependencies: impl IntoIterator<Item = HistoryDependency>) -> Self {
        let mut layout = HistoryLayout {
            thread_tests: vec![None],
            lookbacks: Vec::new(),
            retained_bar_count: 0,
        };
        for HistoryDependency { thread_test, lookback } in dependencies {
            let thread = find_or_insert(&mut layout.thread_tests, thread_test);
            layout.lookbacks.push((thread, lookback));
            if lookback == Lookback::RecentBars {
                layout.retained_bar_count = MAX_LOOKBACK_BARS;
            }
        }
        layout.lookbacks.sort_unstable();
        layout.lookbacks.dedup();
        Self { layout: Arc::new(layout), threads: Vec::new(), slice: VerticalSlice::default() }
    }

    /// Returns the note that precedes `note` in its voice, or `None` if `note` is the first.
    pub fn find_previous_note(&self, note: &Event) -> Option<&Event> {
        self.build_context(note, WHOLE_VOICE_THREAD).history.previous_note()
    }

    /// Returns the context of `note` in the thread that `thread_test` selects, or in the whole voice
    /// if `thread_test` is `None`. Returns `None` if `note` fails the test.
    #[inline]
    pub fn find_context(
        &self,
        thread_test: Option<&Feature>,
        note: &Event,
    ) -> Option<FeatureContext<'_>> {
        match thread_test {
            Some(test) => self.find_thread_context(test, note),
            None => Some(self.build_context(note, WHOLE_VOICE_THREAD)),
        }
    }

    /// Returns the context of `note` in the thread that `test` selects, or `None` if `note` fails
    /// `test` or the history has no such thread.
    fn find_thread_context(&self, test: &Feature, note: &Event) -> Option<FeatureContext<'_>> {
        let thread = self.layout.thread_tests.iter().position(|&other| other == Some(test))?;
        if !test.is_satisfied(note, &self.build_context(note, WHOLE_VOICE_THREAD)) {
            return None;
        }
        Some(self.build_context(note, thread))
    }

    /// Builds the context of `note` in the thread at index `thread` of its voice.
    fn build_context(&self, note: &Event, thread: usize) -> FeatureContext<'_> {
        let index = usize::from(note.voice) * self.layout.thread_tests.len() + thread;
        let history = self.threads.get(index).unwrap_or(&EMPTY_HISTORY);
        FeatureContext { history, slice: &self.slice }
    }

    /// Appends `note` to every thread of its voice whose test it passes.
    pub fn push_note(&mut self, note: &Event) {
        let thread_count = self.layout.thread_tests.len();
        let first_index = usize::from(note.voice) * thread_count;
        if self.threads.len() < first_index + thread_count {
            self.threads.resize_with(first_index + thread_count, NoteHistory::default);
        }
        // The tests read the whole voice as it was before `note`, so that thread is updated last.
        for thread in (0..thread_count).rev() {
            let is_in_thread = self.layout.thread_tests[thread].is_none_or(|test| {
                test.is_satisfied(note, &self.build_context(note, WHOLE_VOICE_THREAD))
            });
            if is_in_thread {
                self.threads[first_index + thread].push_note(note, self.layout.retained_bar_count);
            }
        }
        self.slice.push_note(note);
    }

    /// Hashes every pitch that the viewpoints can still read. Two histories of the same rhythm have
    /// the same hash if the viewpoints cannot distinguish them.
    pub fn hash_state(&self) -> Symbol {
        let mut hash = 0;
        for voice_threads in self.threads.chunks(self.layout.thread_tests.len()) {
            for &(thread, lookback) in &self.layout.lookbacks {
                let pitch_hash = match lookback {
                    Lookback::OtherVoices => self.slice.hash_state(),
                    _ => voice_threads[thread].hash_pitches(lookback),
                };
                hash = hash_pair(hash, pitch_hash);
            }
        }
        hash
    }
}
