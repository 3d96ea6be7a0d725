package ews

import (
	"context"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/m365mail/m365mail/internal/mail"
)

type folderShape struct {
	Base       string      `xml:"t:BaseShape"`
	Properties *properties `xml:"t:AdditionalProperties"`
}

func folderShapeOf(list []property) folderShape {
	return folderShape{Base: idOnly, Properties: &properties{list}}
}

type getFolder struct {
	XMLName xml.Name    `xml:"m:GetFolder"`
	Shape   folderShape `xml:"m:FolderShape"`
	Folders folderIDs   `xml:"m:FolderIds"`
}

type findFolder struct {
	XMLName   xml.Name    `xml:"m:FindFolder"`
	Traversal string      `xml:"Traversal,attr"`
	Shape     folderShape `xml:"m:FolderShape"`
	Page      *pageView   `xml:"m:IndexedPageFolderView"`
	Parent    folderIDs   `xml:"m:ParentFolderIds"`
}

type folders struct {
	List []folder `xml:",any"`
}

type folder struct {
	XMLName  xml.Name
	ID       id             `xml:"FolderId"`
	Parent   id             `xml:"ParentFolderId"`
	Class    string         `xml:"FolderClass"`
	Name     string         `xml:"DisplayName"`
	Total    int            `xml:"TotalCount"`
	Unread   int            `xml:"UnreadCount"`
	Extended extendedValues `xml:"ExtendedProperty"`
}

func (b *backend) Folders(ctx context.Context) ([]mail.Folder, error) {
	remembered := b.wellKnown.Load() != nil
	known, err := b.wellKnownFolders(ctx)
	if err != nil {
		return nil, err
	}
	all, err := b.findFolders(ctx)
	if err != nil {
		return nil, err
	}
	// An archive folder can be made, or replaced, at any time.
	if remembered && !known.allIn(all) {
		if known, err = b.askWellKnownFolders(ctx); err != nil {
			return nil, err
		}
	}
	tree := folderTree{roles: known.roles, children: map[string][]folder{}}
	for _, f := range all {
		if f.ID.ID != known.root && f.Extended.get(attributeHidden) != "true" {
			tree.children[f.Parent.ID] = append(tree.children[f.Parent.ID], f)
		}
	}
	return withArchive(tree.below(known.root, mail.Folder{})), nil
}

// findFolders gives every folder of any kind, once. A page's own account of whether it is the last can be wrong,
// so one that brings nothing new also ends the listing.
func (b *backend) findFolders(ctx context.Context) ([]folder, error) {
	request := findFolder{Traversal: "Deep", Parent: b.distinguished(rootFolder), Shape: folderShapeOf(append(
		fields("folder:ParentFolderId", "folder:FolderClass", "folder:DisplayName", "folder:TotalCount", "folder:UnreadCount"),
		attributeHidden,
	))}
	var all []folder
	seen := map[string]bool{}
	for offset := 0; ; {
		request.Page = page(offset, maxPage)
		r, err := b.call(ctx, reads, request)
		if err != nil {
			return nil, err
		}
		had := len(all)
		for _, f := range r.RootFolder.Folders.List {
			if !seen[f.ID.ID] {
				seen[f.ID.ID] = true
				all = append(all, f)
			}
		}
		offset += len(r.RootFolder.Folders.List)
		if len(all) == had || r.RootFolder.Last && offset >= r.RootFolder.Total {
			return all, nil
		}
	}
}

// holdsMail counts folders of no class, and those that came from an IMAP account, as Outlook does.
func (f folder) holdsMail() bool {
	class := strings.ToLower(f.Class)
	return f.XMLName.Local == "Folder" &&
		(class == "" || class == "ipf.note" || class == "ipf.imap" || strings.HasPrefix(class, "ipf.note."))
}

func firstFolder(r response, err error) (folder, error) {
	if err != nil {
		return folder{}, err
	}
	if len(r.Folders.List) == 0 {
		return folder{}, mail.Errorf(mail.Unavailable, "Exchange reported success, but named no folder")
	}
	return r.Folders.List[0], nil
}

type folderTree struct {
	roles    map[string]mail.Role
	children map[string][]folder
}

// below lists the mail folders under a parent, and any other folder that is on the way to one.
func (t folderTree) below(parentID string, parent mail.Folder) []mail.Folder {
	var list []mail.Folder
	for _, f := range t.children[parentID] {
		child := mail.Folder{
			ID: mail.FolderID(f.ID.ID), Parent: parent.ID, Name: f.Name, Path: f.Name, Role: t.roles[f.ID.ID], NoSelect: !f.holdsMail(),
		}
		if parent.ID != "" {
			child.Path = parent.Path + "/" + f.Name
		}
		if !child.NoSelect {
			child.Unread, child.Total = f.Unread, f.Total
		}
		if descendants := t.below(f.ID.ID, child); !child.NoSelect || len(descendants) > 0 {
			list = append(append(list, child), descendants...)
		}
	}
	return list
}

// withArchive falls back on the name, because not every mailbox has a well-known archive folder.
func withArchive(list []mail.Folder) []mail.Folder {
	if slices.ContainsFunc(list, func(f mail.Folder) bool { return f.Role == mail.RoleArchive }) {
		return list
	}
	for i, f := range list {
		if f.Role == "" && strings.EqualFold(f.Path, "Archive") {
			list[i].Role = mail.RoleArchive
			break
		}
	}
	return list
}
