// Package compose turns what an agent asks for into a whole message, the same on every backend:
// recipients, subject, threading, new text, signature, quote and files. It also writes that message
// as MIME, and opens the files that may be attached to it.
//
// Start at [New], and at [Edit] for a saved draft. [WriteMIME], [LocalFile] and [Download] stand by themselves.
package compose
