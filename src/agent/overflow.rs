//! Shortens and splits material that does not fit a model's context.

use crate::model::Failure;

/// Material that can be asked about in two parts.
pub trait Halve: Sized {
    /// Two parts that together cover it. `None` if it cannot be split any further.
    fn halves(&self) -> Option<[Self; 2]>;
}

/// Calls `ask` on `material`, and again on each half of whatever is too long for the model.
///
/// Returns a result for each final part, in order, so that a failure costs only its own part.
pub fn split_on_overflow<M: Halve, T>(
    material: M,
    mut ask: impl FnMut(&M) -> Result<T, Failure>,
) -> Vec<Result<T, Failure>> {
    let mut results = Vec::new();
    let mut pending = vec![material];
    while let Some(part) = pending.pop() {
        let result = ask(&part);
        if matches!(result, Err(Failure::TooLong(_)))
            && let Some([first, second]) = part.halves()
        {
            pending.extend([second, first]);
        } else {
            results.push(result);
        }
    }
    results
}

/// Like `split_on_overflow`, for material that comes with an extra which it can do without.
///
/// `extras` are the sizes of that, the largest first. The material is split only if it is too long with none at all.
pub fn shed_then_split<M: Halve, E, T>(
    material: M,
    extras: &[E],
    mut ask: impl FnMut(&M, Option<&E>) -> Result<T, Failure>,
) -> Vec<Result<T, Failure>> {
    for extra in extras {
        let result = ask(&material, Some(extra));
        if !matches!(result, Err(Failure::TooLong(_))) {
            return vec![result];
        }
    }
    split_on_overflow(material, |part| ask(part, None))
}

/// A list is split between its items. Only when one is left is that split itself.
impl<M: Halve + Clone> Halve for Vec<M> {
    fn halves(&self) -> Option<[Self; 2]> {
        match self.as_slice() {
            [] => None,
            [only] => Some(only.halves()?.map(|half| vec![half])),
            items => {
                let (first, second) = items.split_at(items.len() / 2);
                Some([first.to_vec(), second.to_vec()])
            }
        }
    }
}
