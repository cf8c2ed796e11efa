//! The spring model of horizontal spacing.

/// A stretchable gap. Its length is `natural_length` times a factor that is common to all the springs
/// of a row, but at least `min_length`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Spring {
    pub min_length: f64,
    pub natural_length: f64,
}

/// Returns the length of each of `springs` when their total is `total_length`. If that is less than
/// the sum of their minimum lengths, it returns those minimum lengths.
pub(super) fn solve_spring_lengths(springs: &[Spring], total_length: f64) -> Vec<f64> {
    let mut factor = total_length / springs.iter().map(|spring| spring.natural_length).sum::<f64>();
    // Each iteration clamps at least one more spring to its minimum, which reduces the factor.
    for _ in 0..springs.len() {
        let is_clamped = |spring: &&Spring| spring.min_length >= factor * spring.natural_length;
        let clamped_springs = springs.iter().filter(is_clamped);
        let free_springs = springs.iter().filter(|spring| !is_clamped(spring));
        let clamped_length: f64 = clamped_springs.map(|spring| spring.min_length).sum();
        let free_natural_length: f64 = free_springs.map(|spring| spring.natural_length).sum();
        let next_factor = (total_length - clamped_length) / free_natural_length;
        if free_natural_length <= 0.0 || next_factor >= factor {
            break;
        }
        factor = next_factor;
    }
    springs.iter().map(|spring| spring.min_length.max(factor * spring.natural_length)).collect()
}
