//! The stored form of a model's configuration: the `options` field of a style file.

use bob_viewpoints::{
    ClassicalConfig, EscapeMethod, MemoryMode, ModelConfig, ModelMethod, Ppm, Target,
};
use serde::{Deserialize, Serialize};

use super::envelope::{InvalidField, ensure_valid};

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredModelConfig {
    #[serde(rename = "targets")]
    targets: Vec<String>,
    #[serde(rename = "viewpoints")]
    viewpoints: Vec<String>,
    #[serde(rename = "models")]
    memory: String,
    #[serde(rename = "method")]
    method: StoredMethod,
    #[serde(rename = "slices")]
    uses_slices: bool,
}

#[derive(Serialize, Deserialize)]
enum StoredMethod {
    #[serde(rename = "learned")]
    Learned {
        #[serde(rename = "order_bound")]
        order_bound: Option<u32>,
    },
    #[serde(rename = "classical")]
    Classical {
        #[serde(rename = "ltm")]
        long_term: StoredPpm,
        #[serde(rename = "stm")]
        short_term: StoredPpm,
        #[serde(rename = "viewpoint_bias")]
        viewpoint_bias: f32,
        #[serde(rename = "ltm_stm_bias")]
        memory_bias: f32,
    },
}

#[derive(Serialize, Deserialize)]
struct StoredPpm {
    #[serde(rename = "escape")]
    escape: String,
    #[serde(rename = "order_bound")]
    order_bound: Option<u32>,
    #[serde(rename = "mixtures")]
    mixing: bool,
    #[serde(rename = "update_exclusion")]
    update_exclusion: bool,
}

impl StoredModelConfig {
    pub(crate) fn from_config(config: &ModelConfig) -> Self {
        let method = match config.method {
            ModelMethod::Learned { order_bound } => StoredMethod::Learned { order_bound },
            ModelMethod::Classical(classical) => StoredMethod::Classical {
                long_term: StoredPpm::from_ppm(classical.long_term),
                short_term: StoredPpm::from_ppm(classical.short_term),
                viewpoint_bias: classical.viewpoint_bias,
                memory_bias: classical.memory_bias,
            },
        };
        Self {
            targets: config.targets.iter().map(|target| target.name().to_owned()).collect(),
            viewpoints: config.viewpoints.iter().map(ToString::to_string).collect(),
            memory: config.memory.name().to_owned(),
            method,
            uses_slices: config.uses_slices,
        }
    }

    pub(crate) fn into_config(self) -> Result<ModelConfig, InvalidField> {
        let targets = self
            .targets
            .iter()
            .map(|name| parse_name("targets", name, Target::from_name))
            .collect::<Result<Vec<_>, _>>()?;
        ensure_valid!(
            !targets.is_empty() && targets.is_sorted_by(|a, b| a < b),
            "invalid value {:?} for options.targets; expected one or more distinct targets in order",
            self.targets
        );
        let config = ModelConfig {
            targets,
            viewpoints: self
                .viewpoints
                .iter()
                .map(|name| name.parse())
                .collect::<Result<_, _>>()?,
            uses_slices: self.uses_slices,
            memory: parse_name("models", &self.memory, MemoryMode::from_name)?,
            method: self.method.into_method()?,
        };
        config.validate_viewpoints()?;
        Ok(config)
    }
}

impl StoredMethod {
    fn into_method(self) -> Result<ModelMethod, InvalidField> {
        match self {
            Self::Learned { order_bound } => Ok(ModelMethod::Learned { order_bound }),
            Self::Classical { long_term, short_term, viewpoint_bias, memory_bias } => {
                for bias in [viewpoint_bias, memory_bias] {
                    ensure_valid!(
                        ClassicalConfig::BIAS_RANGE.contains(&bias),
                        "invalid bias {bias} in options.method; expected 0 to {}",
                        ClassicalConfig::BIAS_RANGE.end()
                    );
                }
                Ok(ModelMethod::Classical(ClassicalConfig {
                    long_term: long_term.into_ppm()?,
                    short_term: short_term.into_ppm()?,
                    viewpoint_bias,
                    memory_bias,
                }))
            }
        }
    }
}

impl StoredPpm {
    fn from_ppm(ppm: Ppm) -> Self {
        Self {
            escape: ppm.escape.name().to_owned(),
            order_bound: ppm.order_bound,
            mixing: ppm.mixing,
            update_exclusion: ppm.update_exclusion,
        }
    }

    fn into_ppm(self) -> Result<Ppm, InvalidField> {
        Ok(Ppm {
            escape: parse_name("method.escape", &self.escape, EscapeMethod::from_name)?,
            order_bound: self.order_bound,
            mixing: self.mixing,
            update_exclusion: self.update_exclusion,
        })
    }
}

/// Looks `name` up with `from_name`. The error refers to `field` of the options.
fn parse_name<T>(
    field: &str,
    name: &str,
    from_name: fn(&str) -> Option<T>,
) -> Result<T, InvalidField> {
    from_name(name)
        .ok_or_else(|| InvalidField(format!("unknown value {name:?} for options.{field}")))
}
