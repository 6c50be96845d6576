//! What every stage shares. Depends on no other module.

pub mod catalogue;
pub mod error;
pub mod escape;
pub mod files;
pub mod label;
pub mod limits;
pub mod number;
pub mod packed;
pub mod paths;
pub mod private_file;
pub mod tokens;
