// Package auth signs people in and keeps what proves it: OAuth tokens from Microsoft Entra or Google,
// and passwords.
//
// Tokens do not fit in a keyring entry on Windows or macOS, so the keyring holds one key, and a [Store]
// keeps everything else in files encrypted with it. Any number of processes can share a Store's folder.
// Constructors do no I/O.
//
// Start at [OAuth], which microsoft.go and google.go specialise, or at [Passwords].
package auth
