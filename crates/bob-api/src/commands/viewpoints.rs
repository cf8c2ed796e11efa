//! Listing the viewpoints that a model can use.

use bob_viewpoints::{FEATURES, Feature};

/// Lists the primitive viewpoints, from which links and threads are formed.
pub fn list_viewpoints() -> &'static [Feature] {
    FEATURES
}
