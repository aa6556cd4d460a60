//! Ranges of a text, which may nest, to be searched many times.

use std::ops::Range;

pub(crate) struct Stretches {
    sorted: Vec<Range<usize>>,
    /// For each, the furthest end up to it.
    furthest: Vec<usize>,
}

impl Stretches {
    pub(crate) fn new(ranges: impl IntoIterator<Item = Range<usize>>) -> Self {
        let mut sorted = Vec::from_iter(ranges);
        sorted.sort_by_key(|range| range.start);
        let furthest = sorted.iter().scan(0, |end: &mut usize, range| {
            *end = range.end.max(*end);
            Some(*end)
        });
        Self { furthest: furthest.collect(), sorted }
    }

    pub(crate) fn any_around(&self, inner: &Range<usize>) -> bool {
        let earlier = self.sorted.partition_point(|range| range.start <= inner.start);
        self.furthest[..earlier].last().is_some_and(|end| inner.end <= *end)
    }

    pub(crate) fn any_within(&self, outer: &Range<usize>) -> bool {
        let later = &self.sorted[self.sorted.partition_point(|range| range.start < outer.start)..];
        later
            .iter()
            .take_while(|range| range.start <= outer.end)
            .any(|range| range.end <= outer.end)
    }
}
