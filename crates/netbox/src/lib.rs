//! Reads NetBox 3.7 to 4.7 through its REST API. There is one way to send a request, and it is a
//! GET to a path under the configured URL: no redirect and no `next` link is followed.

mod client;
pub mod dcim;
mod error;
mod filters;
pub mod free;
pub mod ipam;
mod listing;
mod object_types;
mod request;
mod token;

pub use crate::client::{Client, Options};
pub use crate::error::Error;
pub use crate::listing::{LARGEST_PAGE, Listing};
pub use crate::request::{Endpoint, Query};
pub use crate::token::Token;
