//! The forward pass and backpropagation.

use bob_music::SeededRng;
use wide::bytemuck::{cast_slice, cast_slice_mut};
use wide::f32x8;

use crate::layer::{LANE_COUNT, Layer};
use crate::layout::FeatureLayout;

/// The bias unit and its constant value.
const BIAS: (u32, f32) = (0, 1.0);
/// The bounds on the initial weights of the first and last layers.
const MAX_INITIAL_INPUT_WEIGHT: f32 = 0.06;
const MAX_INITIAL_OUTPUT_WEIGHT: f32 = 0.01;

/// The index and value of each non-zero unit. Index 0 is reserved for the bias unit.
pub type SparseActivations = Vec<(u32, f32)>;

/// A network with two rectified hidden layers of equal size and a linear output layer.
#[derive(Debug, Clone, PartialEq)]
pub struct Network {
    pub(crate) layers: [Layer; 3],
}

/// The activations for one input, which [`Network::apply_sgd_step`] needs for backpropagation.
pub struct ForwardPass {
    layer_inputs: [SparseActivations; 3],
    outputs: Vec<f32x8>,
}

impl ForwardPass {
    /// Returns the output values, followed by meaningless padding up to a multiple of 8.
    pub fn outputs(&self) -> &[f32] {
        cast_slice(&self.outputs)
    }
}

impl Network {
    /// Creates a network with random weights and the input and output sizes of `layout`.
    ///
    /// # Panics
    /// Panics unless `hidden_size` is a positive multiple of 8.
    pub fn new(layout: &FeatureLayout, hidden_size: usize, rng: &mut SeededRng) -> Self {
        assert!(
            hidden_size > 0 && hidden_size.is_multiple_of(LANE_COUNT),
            "invalid hidden_size {hidden_size}: expected a positive multiple of {LANE_COUNT}"
        );
        // He initialisation preserves the variance through a rectified layer.
        let max_hidden_weight = (6.0 / hidden_size as f32).sqrt();
        let mut create_layer = |input_count: usize, output_count: usize, max_weight: f32| {
            Layer::with_random_weights(input_count + 1, output_count, max_weight, rng)
        };
        let layers = [
            create_layer(layout.input_count(), hidden_size, MAX_INITIAL_INPUT_WEIGHT),
            create_layer(hidden_size, hidden_size, max_hidden_weight),
            create_layer(hidden_size, layout.output_count(), MAX_INITIAL_OUTPUT_WEIGHT),
        ];
        Self { layers }
    }

    /// Evaluates the network on `(unit, value)` pairs. Input units are numbered from 1.
    pub fn evaluate_sparse(&self, inputs: &[(u32, f32)]) -> ForwardPass {
        self.evaluate_with_dropout(inputs, || 1.0)
    }

    /// Evaluates the network on a value for every input unit. Use it when few inputs are zero.
    pub fn evaluate_dense(&self, inputs: &[f32]) -> ForwardPass {
        let units = (1..inputs.len() as u32 + 1).zip(inputs.iter().copied());
        self.propagate_forward([BIAS].into_iter().chain(units).collect(), || 1.0)
    }

    /// Evaluates the network on `(unit, value)` pairs with dropout.
    ///
    /// Each input and each positive hidden unit is multiplied by the next `sample_scale()`.
    pub fn evaluate_with_dropout(
        &self,
        inputs: &[(u32, f32)],
        mut sample_scale: impl FnMut() -> f32,
    ) -> ForwardPass {
        let scaled_inputs = inputs.iter().map(|&(unit, value)| (unit, value * sample_scale()));
        let activations = collect_nonzero_units(scaled_inputs);
        self.propagate_forward(activations, sample_scale)
    }

    fn propagate_forward(
        &self,
        inputs: SparseActivations,
        mut sample_scale: impl FnMut() -> f32,
    ) -> ForwardPass {
        let mut activate_layer = |sums: Vec<f32x8>| {
            let activate_unit = |&sum: &f32| if sum > 0.0 { sum * sample_scale() } else { 0.0 };
            collect_nonzero_units((1..u32::MAX).zip(cast_slice(&sums).iter().map(activate_unit)))
        };
        let first_hidden = activate_layer(self.layers[0].compute_sums(&inputs));
        let second_hidden = activate_layer(self.layers[1].compute_sums(&first_hidden));
        let outputs = self.layers[2].compute_sums(&second_hidden);
        ForwardPass { layer_inputs: [inputs, first_hidden, second_hidden], outputs }
    }

    /// Applies one step of stochastic gradient descent.
    ///
    /// `output_gradients` is the gradient of the loss with respect to each output of `pass`.
    /// `keep_probability` is the dropout's probability of keeping a unit, or 1 without dropout.
    pub fn apply_sgd_step(
        &mut self,
        pass: &ForwardPass,
        output_gradients: &[f32],
        learning_rate: f32,
        keep_probability: f32,
    ) {
        let mut gradients = vec![f32x8::ZERO; pass.outputs.len()];
        cast_slice_mut(&mut gradients)[..output_gradients.len()].copy_from_slice(output_gradients);
        let layers_with_inputs = self.layers.iter_mut().zip(&pass.layer_inputs);
        for (depth, (layer, inputs)) in layers_with_inputs.enumerate().rev() {
            // The gradient with respect to the network's own inputs is not needed.
            let input_vector_count = if depth > 0 { layer.row_count() / LANE_COUNT } else { 0 };
            let mut input_gradients = vec![f32x8::ZERO; input_vector_count];
            for &(unit, value) in inputs {
                let mut input_gradient = f32x8::ZERO;
                let step_size = f32x8::splat(learning_rate * value);
                let row = &mut layer.weights[unit as usize * layer.vectors_per_row..];
                for (weight, &gradient) in row.iter_mut().zip(&gradients) {
                    input_gradient += *weight * gradient;
                    *weight -= step_size * gradient;
                }
                if depth > 0 && unit > 0 {
                    cast_slice_mut(&mut input_gradients)[unit as usize - 1] =
                        input_gradient.reduce_add() / keep_probability;
                }
            }
            gradients = input_gradients;
        }
    }

    /// Multiplies every weight by `factor`, as for weight decay.
    pub fn scale_weights(&mut self, factor: f32) {
        for layer in &mut self.layers {
            for weight in &mut layer.weights {
                *weight *= f32x8::splat(factor);
            }
        }
    }
}

/// Returns the bias unit followed by those `units` whose value is not zero.
fn collect_nonzero_units(units: impl ExactSizeIterator<Item = (u32, f32)>) -> SparseActivations {
    let mut activations = vec![BIAS; units.len() + 1];
    let mut nonzero_count = 1;
    for (unit, value) in units {
        // A branch on `value` would often be mispredicted, so every unit is written.
        activations[nonzero_count] = (unit, value);
        nonzero_count += usize::from(value != 0.0);
    }
    activations.truncate(nonzero_count);
    activations
}

#[cfg(test)]
mod tests {
    use bob_music::create_rng;

    use super::*;
    use crate::layout::LayoutRecorder;
    use crate::softmax::softmax;

    const OUTPUT_COUNT: usize = 11;
    const TARGET_CLASS: usize = 9;
    const INPUTS: [(u32, f32); 5] = [(1, 0.9), (2, -1.3), (4, 0.4), (5, 1.0), (6, -0.7)];

    /// Creates a network whose weights are large enough for every layer to have clear gradients.
    fn create_network(seed: u64) -> Network {
        let mut layout = FeatureLayout::new("test");
        layout.record_input("inputs", 6);
        layout.record_output("classes", OUTPUT_COUNT);
        let mut network = Network::new(&layout, 24, &mut create_rng(seed, 0));
        for (layer, factor) in network.layers.iter_mut().zip([10.0, 1.0, 30.0]) {
            for weight in &mut layer.weights {
                *weight *= f32x8::splat(factor);
            }
        }
        network
    }

    /// Evaluates [`INPUTS`], dropping every `drop_period`-th unit if a period is given.
    fn evaluate_inputs(network: &Network, drop_period: Option<usize>) -> ForwardPass {
        let mut unit_count = 0_usize;
        network.evaluate_with_dropout(&INPUTS, || {
            unit_count += 1;
            let is_dropped = drop_period.is_some_and(|period| unit_count.is_multiple_of(period));
            if is_dropped { 0.0 } else { 1.0 / compute_keep_probability(drop_period) }
        })
    }

    fn compute_keep_probability(drop_period: Option<usize>) -> f32 {
        drop_period.map_or(1.0, |period| 1.0 - 1.0 / period as f32)
    }

    fn compute_cross_entropy(pass: &ForwardPass) -> f64 {
        let logits = &pass.outputs()[..OUTPUT_COUNT];
        let partition_sum: f64 = logits.iter().map(|&logit| f64::from(logit).exp()).sum();
        partition_sum.ln() - f64::from(logits[TARGET_CLASS])
    }

    fn list_active_units(pass: &ForwardPass) -> [Vec<u32>; 3] {
        pass.layer_inputs.each_ref().map(|inputs| inputs.iter().map(|&(unit, _)| unit).collect())
    }

    /// Compares the SGD update of every weight with a central finite difference of the loss.
    fn assert_gradients_match(seed: u64, drop_period: Option<usize>) {
        const EPSILON: f32 = 2e-3;
        let network = create_network(seed);
        let pass = evaluate_inputs(&network, drop_period);
        let mut output_gradients = softmax(pass.outputs()[..OUTPUT_COUNT].to_vec());
        output_gradients[TARGET_CLASS] -= 1.0;
        // With a learning rate of 1, each weight decreases by exactly its gradient.
        let mut updated = network.clone();
        updated.apply_sgd_step(
            &pass,
            &output_gradients,
            1.0,
            compute_keep_probability(drop_period),
        );

        for depth in 0..network.layers.len() {
            let weights: &[f32] = cast_slice(&network.layers[depth].weights);
            let updated_weights: &[f32] = cast_slice(&updated.layers[depth].weights);
            let mut large_gradient_count = 0;
            for (index, (weight, updated_weight)) in weights.iter().zip(updated_weights).enumerate()
            {
                let perturbed_passes = [EPSILON, -EPSILON].map(|offset| {
                    let mut perturbed = network.clone();
                    cast_slice_mut::<_, f32>(&mut perturbed.layers[depth].weights)[index] += offset;
                    evaluate_inputs(&perturbed, drop_period)
                });
                // The loss is not differentiable where a rectifier switches on or off.
                if perturbed_passes.iter().any(|p| list_active_units(p) != list_active_units(&pass))
                {
                    continue;
                }
                let [upper_loss, lower_loss] =
                    perturbed_passes.each_ref().map(compute_cross_entropy);
                let expected = (upper_loss - lower_loss) / f64::from(2.0 * EPSILON);
                let actual = f64::from(weight - updated_weight);
                assert!(
                    (actual - expected).abs() < 5e-4 + 2e-3 * expected.abs(),
                    "seed {seed}, layer {depth}, weight {index}: got {actual}, expected {expected}"
                );
                large_gradient_count += usize::from(expected.abs() > 0.01);
            }
            assert!(large_gradient_count >= 10, "layer {depth}: {large_gradient_count} gradients");
        }
    }

    #[test]
    fn sgd_step_matches_finite_differences() {
        for seed in 0..3 {
            assert_gradients_match(seed, None);
        }
    }

    #[test]
    fn sgd_step_matches_finite_differences_with_dropout() {
        for seed in 0..3 {
            assert_gradients_match(seed, Some(4));
        }
    }

    #[test]
    fn dense_and_sparse_inputs_give_equal_outputs() {
        let network = create_network(0);
        let dense_pass = network.evaluate_dense(&[0.9, -1.3, 0.0, 0.4, 1.0, -0.7]);
        assert_eq!(dense_pass.outputs(), network.evaluate_sparse(&INPUTS).outputs());
    }
}
