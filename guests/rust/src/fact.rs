//! A fact that the host sends only to a checker that asks for it.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::{fmt, ops::Deref};

/// Reads as its value. It panics, and so makes the check incomplete, if the checker did not declare it.
/// It is not `Clone`, so that `clone()` gives the value. A test makes one with `into()`.
#[derive(Debug)]
pub struct Fact<T> {
    value: Option<T>,
    pub(crate) name: &'static str,
}

impl<T> Fact<T> {
    pub(crate) fn unsent() -> Self {
        Self { value: None, name: "" }
    }
}

impl<T: Clone> Fact<T> {
    pub(crate) fn copy(&self) -> Self {
        Self { value: self.value.clone(), name: self.name }
    }
}

impl<T> Deref for Fact<T> {
    type Target = T;

    #[track_caller]
    fn deref(&self) -> &T {
        match &self.value {
            Some(value) => value,
            None => panic!("the checker reads the fact \"{}\"; add it to its facts", self.name),
        }
    }
}

impl<T> From<T> for Fact<T> {
    fn from(value: T) -> Self {
        Self { value: Some(value), name: "" }
    }
}

impl From<&str> for Fact<String> {
    fn from(text: &str) -> Self {
        text.to_string().into()
    }
}

impl<T: Default> Default for Fact<T> {
    fn default() -> Self {
        T::default().into()
    }
}

impl<'a, T> IntoIterator for &'a Fact<Vec<T>> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    #[track_caller]
    fn into_iter(self) -> Self::IntoIter {
        self.deref().iter()
    }
}

impl<T: PartialEq<U>, U> PartialEq<U> for Fact<T> {
    fn eq(&self, other: &U) -> bool {
        self.deref() == other
    }
}

impl<T: fmt::Display> fmt::Display for Fact<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.deref().fmt(f)
    }
}

impl<T: Serialize> Serialize for Fact<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.deref().serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de> + Default> Deserialize<'de> for Fact<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::<T>::deserialize(deserializer)?.unwrap_or_default().into())
    }
}
