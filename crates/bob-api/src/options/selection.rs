//! Stepwise selection of viewpoints by cross-validation.

use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicUsize, Ordering};

use bob_viewpoints::{CrossValidation, ModelConfig, ViewpointSelection};

use super::checks::{check_dependency, check_range};
use crate::context::TaskContext;
use crate::error::{Result, UsageError};
use crate::event::{SelectionEvent, Stage, TaskEvent};
use crate::option_name::OptionName;

const MAX_LINKS_RANGE: RangeInclusive<usize> = 1..=4;

/// Options for stepwise selection of viewpoints.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SelectionOptions {
    /// Whether to select viewpoints. The candidates are the model's viewpoints, or a standard eleven
    /// if it names none, and links between them.
    pub is_enabled: bool,
    /// The maximum number of viewpoints in a link, from 1 to 4. It requires `is_enabled`, and
    /// defaults to [`Self::DEFAULT_MAX_LINKS`].
    pub max_links: Option<usize>,
}

impl SelectionOptions {
    /// The default for `max_links`.
    pub const DEFAULT_MAX_LINKS: usize = 2;

    /// Returns an [`OptionError`](crate::OptionError) if `max_links` is out of range or is set
    /// without `is_enabled`.
    pub fn validate(&self) -> Result<()> {
        check_range(OptionName::MaxLinks, self.max_links, MAX_LINKS_RANGE)?;
        check_dependency(
            (OptionName::MaxLinks, self.max_links.is_some()),
            (OptionName::Select, self.is_enabled),
        )
    }

    /// Validates the viewpoints of `config`. A candidate for selection need not predict a target
    /// itself, because it may be useful in a link.
    pub(crate) fn validate_viewpoints(&self, config: &ModelConfig) -> Result<()> {
        let mut checked = config.clone();
        checked.viewpoints.retain(|viewpoint| !self.is_enabled || config.uses_viewpoint(viewpoint));
        Ok(checked.validate_viewpoints()?)
    }

    /// Returns `config` with the viewpoints that cross-validate best, reporting each step.
    pub(crate) fn select_viewpoints(
        &self,
        config: &ModelConfig,
        validation: CrossValidation,
        context: &TaskContext,
    ) -> Result<ModelConfig> {
        let stage = Stage::SelectingViewpoints;
        let tried_count = AtomicUsize::new(0);
        let on_candidate = |total: usize| {
            context.unwind_if_cancelled();
            let completed = tried_count.fetch_add(1, Ordering::Relaxed) + 1;
            if completed >= total {
                tried_count.store(0, Ordering::Relaxed);
            }
            context.emit_event(TaskEvent::Progress { stage, completed, total });
        };
        let max_links = self.max_links.unwrap_or(Self::DEFAULT_MAX_LINKS);
        let selection =
            ViewpointSelection { validation, config, max_links, on_candidate: &on_candidate };
        context.emit_event(TaskEvent::Progress { stage, completed: 0, total: 1 });
        let viewpoints = context.run_cancellable(|| {
            selection.select_viewpoints(|step| {
                context.emit_event(TaskEvent::Selection(SelectionEvent::Step(&step)));
            })
        })?;
        if viewpoints.is_empty() {
            return Err(UsageError::NoUsefulViewpoint.into());
        }
        context.emit_event(TaskEvent::Selection(SelectionEvent::Finished(&viewpoints)));
        Ok(ModelConfig { viewpoints, ..config.clone() })
    }
}
