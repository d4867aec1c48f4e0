//! Counting the tokens of a result's texts once, for its account and its sketch.

use squeeze_state::{Meter, Size};

/// The texts that have been measured. Equal meters give equal sizes.
#[derive(Default)]
pub(super) struct Sizes(Vec<(Meter, Size)>);

impl Sizes {
    /// Notes the size that `meter` has given.
    pub fn add(&mut self, meter: Meter, size: Size) {
        self.0.push((meter, size));
    }

    /// As [`Size::of`].
    pub fn of(&mut self, text: &str) -> Size {
        let mut meter = Meter::default();
        meter.add(text.as_bytes());
        if let Some((_, size)) = self.0.iter().find(|(known, _)| *known == meter) {
            return *size;
        }
        let size = meter.size();
        self.add(meter, size);
        size
    }
}
