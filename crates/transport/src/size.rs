//! A terminal's size.

#[derive(Clone, Copy)]
pub struct Size {
    pub columns: u16,
    pub rows: u16,
}

/// Wide and tall enough that a device that refuses terminal set-up seldom wraps or pages.
impl Default for Size {
    fn default() -> Self {
        Self { columns: 511, rows: 1000 }
    }
}
