//! The choices that a component has for tracking its changes.

use std::fmt;

use crate::component::change::Mode;

/// The derive's page, if none is given.
pub(super) const USUAL_PAGE: usize = 256;

/// A component's `change` and `page` options. It displays as the attribute to paste.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Setting {
    /// `change = "none"`.
    None,
    /// `change = "default"`, or no option.
    Default,
    /// `change = "indexed"`.
    #[non_exhaustive]
    Indexed {
        /// The rows of a page.
        page: usize,
    },
}

impl Setting {
    /// Of two that cost the same, the earlier is the simpler to live with.
    pub(super) const ALL: [Self; 11] = [
        Self::None,
        Self::Default,
        Self::Indexed { page: USUAL_PAGE },
        Self::Indexed { page: 128 },
        Self::Indexed { page: 512 },
        Self::Indexed { page: 64 },
        Self::Indexed { page: 1024 },
        Self::Indexed { page: 32 },
        Self::Indexed { page: 2048 },
        Self::Indexed { page: 16 },
        Self::Indexed { page: 4096 },
    ];

    pub(super) fn of(mode: Mode) -> Self {
        match mode {
            Mode::Untracked => Self::None,
            Mode::Rows => Self::Default,
            Mode::Pages { shift } => Self::Indexed { page: 1 << shift },
        }
    }

    /// The rows of a page, if there are pages.
    #[must_use]
    pub fn page(self) -> Option<usize> {
        match self {
            Self::Indexed { page } => Some(page),
            Self::None | Self::Default => None,
        }
    }

    /// A word or two, for a table.
    pub(super) fn label(self) -> String {
        match self {
            Self::None => "none".into(),
            Self::Default => "default".into(),
            Self::Indexed { page } => format!("indexed/{page}"),
        }
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = match self {
            Self::None => r#""none""#.into(),
            Self::Default => r#""default""#.into(),
            Self::Indexed { page: USUAL_PAGE } => r#""indexed""#.into(),
            Self::Indexed { page } => format!(r#""indexed", page = {page}"#),
        };
        f.pad(&format!("#[component(change = {options})]"))
    }
}
