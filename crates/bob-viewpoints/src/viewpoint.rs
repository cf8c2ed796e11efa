//! Viewpoints: linked and threaded features that map the notes of a melody to symbols.

use std::fmt;
use std::str::FromStr;

use crate::alphabet::Candidates;
use crate::event::Event;
use crate::feature::{Feature, Measurement};
use crate::history::{HistoryDependency, MelodyHistory};
use crate::interning::find_or_insert;
use crate::symbol::{Symbol, UNDEFINED_SYMBOL, hash_pair};
use crate::target::Target;

/// A function from a note and its history to a [`Symbol`], composed of linked terms.
///
/// The text form joins the terms with colons, as in `cpintfref:dur`. A term is the name of a
/// [`Feature`], or a thread such as `thr-cpint-fiph`, which applies a feature to only the notes that
/// pass a test. The default viewpoint has no terms, and maps every note to the same symbol.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Viewpoint {
    terms: Vec<Term>,
}

/// A feature, optionally restricted to a thread.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Term {
    feature: &'static Feature,
    /// The test that selects the thread, or `None` for the whole voice.
    thread_test: Option<&'static Feature>,
}

/// The terms of a viewpoint that measure the same attribute.
#[derive(Debug, Clone)]
pub(crate) struct TermGroup {
    /// The attribute, or `None` for a single term that measures no target.
    pub target: Option<Target>,
    pub viewpoint: Viewpoint,
}

/// The reason why a text is not a valid [`Viewpoint`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ParseViewpointError {
    /// No feature has the given name.
    #[error("unknown viewpoint {0:?}")]
    UnknownName(String),
    /// The given term starts with `thr-` but does not end with the name of a test feature.
    #[error("invalid thread {0:?}: expected thr-VIEWPOINT-TEST, such as thr-cpint-fiph")]
    InvalidThread(String),
}

impl Viewpoint {
    /// Returns the basic viewpoint of `target`, which measures that attribute directly.
    pub(crate) fn from_target(target: Target) -> Self {
        Self::from_literal(target.name())
    }

    /// Parses a viewpoint that is written in this crate's source. An empty `text` gives the
    /// viewpoint with no terms.
    pub(crate) fn from_literal(text: &str) -> Self {
        if text.is_empty() {
            return Self::default();
        }
        text.parse().unwrap_or_else(|error| panic!("invalid built-in viewpoint {text:?}: {error}"))
    }

    /// Returns the viewpoint that has the terms of `self` followed by those of `other`.
    pub fn link_with(&self, other: &Self) -> Self {
        Self { terms: [&self.terms[..], &other.terms].concat() }
    }

    /// Groups the terms by the target that their feature measures. Each term that measures no target
    /// forms a group of its own.
    pub(crate) fn group_by_target(&self) -> Vec<TermGroup> {
        let mut terms = self.terms.clone();
        terms.sort_by_key(|term| term.feature.target);
        terms
            .chunk_by(|a, b| a.feature.target.is_some() && a.feature.target == b.feature.target)
            .map(|terms| TermGroup {
                target: terms[0].feature.target,
                viewpoint: Self { terms: terms.to_vec() },
            })
            .collect()
    }

    /// Returns whether the feature of any term measures `target`. Thread tests are ignored.
    pub(crate) fn measures_target(&self, target: Target) -> bool {
        self.terms.iter().any(|term| term.feature.target == Some(target))
    }

    /// Returns the last of `targets`, in order of prediction, that any term depends on, or `None` if
    /// there is none. The earlier targets are known by the time that it is predicted.
    pub(crate) fn find_last_target(&self, targets: &[Target]) -> Option<Target> {
        targets
            .iter()
            .copied()
            .filter(|&target| self.terms.iter().any(|term| term.depends_on(target)))
            .max()
    }

    /// Splits the terms into those that depend on `target` or a later target, and those that are
    /// known before `target` is predicted.
    pub(crate) fn split_at_target(&self, target: Target) -> (Self, Self) {
        let unknown_targets = &Target::ALL[target as usize..];
        let (dependent_terms, known_terms) = self
            .terms
            .iter()
            .partition(|term| unknown_targets.iter().any(|&unknown| term.depends_on(unknown)));
        (Self { terms: dependent_terms }, Self { terms: known_terms })
    }

    /// Iterates over the part of the history that each term reads.
    pub(crate) fn iter_dependencies(&self) -> impl Iterator<Item = HistoryDependency> {
        self.terms.iter().map(|term| HistoryDependency {
            thread_test: term.thread_test,
            lookback: term.feature.lookback,
        })
    }

    /// Computes the symbol of `note`, or returns `None` if any term is undefined for it.
    pub(crate) fn compute_symbol(&self, note: &Event, history: &MelodyHistory) -> Option<Symbol> {
        hash_values(self.terms.iter().map(|term| term.measure_note(note, history)))
    }

    /// Replaces the contents of `symbols` with the symbol of each candidate.
    ///
    /// A candidate for which the viewpoint is undefined gets [`UNDEFINED_SYMBOL`]. Returns `false`,
    /// and leaves `symbols` unspecified, if it is undefined for every candidate.
    pub(crate) fn compute_candidate_symbols(
        &self,
        candidates: &Candidates,
        history: &MelodyHistory,
        symbols: &mut Vec<Symbol>,
    ) -> bool {
        symbols.clear();
        let (note, pitches) =
            match candidates {
                Candidates::Pitches(note, pitches) => (note, pitches),
                Candidates::Notes(notes) => {
                    symbols.extend(notes.iter().map(|note| {
                        self.compute_symbol(note, history).unwrap_or(UNDEFINED_SYMBOL)
                    }));
                    return symbols.iter().any(|&symbol| symbol != UNDEFINED_SYMBOL);
                }
            };
        symbols.resize(pitches.len(), 0);
        for term in &self.terms {
            let Some(context) = history.find_context(term.thread_test, note) else { return false };
            if let Measurement::Pitch { find_reference, comparison } = term.feature.measurement {
                let Some(reference) = find_reference(note, &context) else { return false };
                for (symbol, &pitch) in symbols.iter_mut().zip(*pitches) {
                    let value = comparison.compare_pitch(pitch, reference, note);
                    *symbol = hash_pair(*symbol, value.into());
                }
            } else {
                let Some(value) = term.feature.measure_note(note, &context) else { return false };
                for symbol in symbols.iter_mut() {
                    *symbol = hash_pair(*symbol, value.into());
                }
            }
        }
        true
    }
}

/// The distinct terms of several viewpoints, so that each term is measured only once for a note.
#[derive(Debug, Clone, Default)]
pub(crate) struct TermTable(Vec<Term>);

/// A viewpoint, represented as the indices of its terms in a [`TermTable`].
#[derive(Debug, Clone)]
pub(crate) struct TermIndices(Vec<usize>);

/// The value of each term of a [`TermTable`] at one note, or `None` where it is undefined.
pub(crate) struct TermValues(Vec<Option<u32>>);

impl TermTable {
    /// Adds those terms of `viewpoint` that are not in the table yet, and returns the indices of all
    /// its terms.
    pub fn intern_viewpoint(&mut self, viewpoint: &Viewpoint) -> TermIndices {
        TermIndices(viewpoint.terms.iter().map(|&term| find_or_insert(&mut self.0, term)).collect())
    }

    /// Measures every term at `note`.
    pub fn measure_note(&self, note: &Event, history: &MelodyHistory) -> TermValues {
        TermValues(self.0.iter().map(|term| term.measure_note(note, history)).collect())
    }
}

impl TermValues {
    /// Computes the symbol of the viewpoint with the terms at `indices`, or returns `None` if any of
    /// them is undefined.
    pub fn compute_symbol(&self, indices: &TermIndices) -> Option<Symbol> {
        hash_values(indices.0.iter().map(|&index| self.0[index]))
    }
}

/// Hashes the values of a viewpoint's terms into one symbol, or returns `None` if any is `None`.
fn hash_values(mut values: impl Iterator<Item = Option<u32>>) -> Option<Symbol> {
    values.try_fold(0, |symbol, value| Some(hash_pair(symbol, value?.into())))
}

impl Term {
    /// Returns the term's value at `note`, or `None` if `note` is outside the thread or the feature
    /// is undefined for it.
    #[inline]
    fn measure_note(&self, note: &Event, history: &MelodyHistory) -> Option<u32> {
        self.feature.measure_note(note, &history.find_context(self.thread_test, note)?)
    }

    /// Returns whether the feature or the thread test measures `target`.
    fn depends_on(&self, target: Target) -> bool {
        self.feature.target == Some(target)
            || self.thread_test.is_some_and(|test| test.target == Some(target))
    }
}

impl FromStr for Term {
    type Err = ParseViewpointError;

    fn from_str(text: &str) -> Result<Self, ParseViewpointError> {
        let Some(thread) = text.strip_prefix("thr-") else {
            return Ok(Self { feature: parse_feature(text)?, thread_test: None });
        };
        if let Some((feature_name, test_name)) = thread.rsplit_once('-')
            && let Some(test) = Feature::from_name(test_name)
            && test.is_test()
        {
            return Ok(Self { feature: parse_feature(feature_name)?, thread_test: Some(test) });
        }
        Err(ParseViewpointError::InvalidThread(text.to_owned()))
    }
}

/// Looks up the feature called `name`. IDyOM's `onset` is an alias of `bioi`, because an onset is
/// modelled as the time since the previous one.
fn parse_feature(name: &str) -> Result<&'static Feature, ParseViewpointError> {
    Feature::from_name(if name == "onset" { "bioi" } else { name })
        .ok_or_else(|| ParseViewpointError::UnknownName(name.to_owned()))
}

/// Parses the text form, ignoring case and any whitespace around a term.
impl FromStr for Viewpoint {
    type Err = ParseViewpointError;

    fn from_str(text: &str) -> Result<Self, ParseViewpointError> {
        let text = text.to_lowercase();
        let terms = text.split(':').map(|term| term.trim().parse());
        Ok(Self { terms: terms.collect::<Result<_, _>>()? })
    }
}

impl fmt::Display for Viewpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let format_term = |term: &Term| match term.thread_test {
            Some(test) => format!("thr-{}-{}", term.feature.name, test.name),
            None => term.feature.name.to_owned(),
        };
        formatter.pad(&self.terms.iter().map(format_term).collect::<Vec<_>>().join(":"))
    }
}
