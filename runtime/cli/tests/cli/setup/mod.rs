//! `squeeze setup` and the proxy in the background, with a home and a service manager of their own.

mod clients;
mod daemon;
mod files;
mod home;
mod service;
