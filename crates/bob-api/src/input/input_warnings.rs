//! The warnings about a call's inputs, without duplicates and limited in number.

use std::collections::HashSet;

use bob_formats::Remark;

use crate::context::TaskContext;
use crate::warning::WarningKind;

/// The number of warnings beyond which those of further tunes are only counted.
const MAX_REPORTED_COUNT: usize = 10;

/// Reports warnings until [`MAX_REPORTED_COUNT`] is reached, and counts the rest.
pub(super) struct InputWarnings<'a> {
    context: &'a TaskContext,
    /// The remarks on whole files that have been seen, each with the path of its file.
    file_remarks: HashSet<(&'a str, &'a Remark)>,
    reported_count: usize,
    omitted_count: usize,
}

impl<'a> InputWarnings<'a> {
    pub(super) fn new(context: &'a TaskContext) -> Self {
        Self { context, file_remarks: HashSet::new(), reported_count: 0, omitted_count: 0 }
    }

    /// Reports all or none of `kinds`, which are the warnings about one file or tune.
    pub(super) fn report_group(
        &mut self,
        location: &str,
        kinds: impl Iterator<Item = WarningKind>,
    ) {
        if self.reported_count >= MAX_REPORTED_COUNT {
            self.omitted_count += kinds.count();
            return;
        }
        for kind in kinds {
            self.context.report_warning(location, kind);
            self.reported_count += 1;
        }
    }

    /// Reports those of `remarks` that have not yet been reported for the file at `path`.
    pub(super) fn report_file_remarks(&mut self, path: &'a str, remarks: &'a [Remark]) {
        let new_remarks: Vec<_> =
            remarks.iter().filter(|&remark| self.file_remarks.insert((path, remark))).collect();
        self.report_group(path, new_remarks.into_iter().cloned().map(WarningKind::Remark));
    }

    /// Reports the number of omitted warnings about `input_name`, if there are any.
    pub(super) fn report_omitted_count(self, input_name: &str) {
        if self.omitted_count > 0 {
            let kind = WarningKind::WarningsOmitted { warning_count: self.omitted_count };
            self.context.report_warning(input_name, kind);
        }
    }
}
