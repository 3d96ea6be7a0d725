package ews

import (
	"context"
	"encoding/xml"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/m365mail/m365mail/internal/mail"
	"github.com/m365mail/m365mail/internal/platform/jobs"
)

const (
	// maxRoomLists bounds the lists that are read, each of which takes a request.
	maxRoomLists = 50
	roomsLife    = time.Hour
)

type getRoomLists struct {
	XMLName xml.Name `xml:"m:GetRoomLists"`
}

type getRooms struct {
	XMLName xml.Name `xml:"m:GetRooms"`
	List    string   `xml:"m:RoomList>t:EmailAddress"`
}

// roomsReply answers either.
type roomsReply struct {
	status
	Lists []mailbox `xml:"RoomLists>Address"`
	Rooms []mailbox `xml:"Rooms>Room>Id"`
}

// knownRooms is the organisation's meeting rooms, as last read.
type knownRooms struct {
	mu    sync.Mutex
	rooms []mail.Address
	at    time.Time
}

// withRooms marks the rooms among people, and adds those whose names have the words of name. To ResolveNames a room
// is a mailbox like any other, and only the start of its name finds it.
func (b *backend) withRooms(ctx context.Context, people []mail.Person, name string) ([]mail.Person, error) {
	rooms, err := b.meetingRooms(ctx)
	if err != nil && isFatal(err) {
		return nil, err
	}
	for _, room := range rooms {
		if i := slices.IndexFunc(people, func(p mail.Person) bool { return p.Is(room.Email) }); i >= 0 {
			people[i].Room = true
		} else if !slices.ContainsFunc(strings.Fields(name), func(word string) bool { return !mail.ContainsFold(room.Name, word) }) {
			people = append(people, mail.Person{Address: room, Room: true})
		}
	}
	if err != nil {
		return people, incomplete(err, "rooms may be missing, or not marked as rooms")
	}
	return people, nil
}

// meetingRooms gives the rooms of the room lists, as Outlook's Room Finder does. With an error, it gives those that it has.
func (b *backend) meetingRooms(ctx context.Context) ([]mail.Address, error) {
	known := &b.rooms
	known.mu.Lock()
	defer known.mu.Unlock()
	if time.Since(known.at) < roomsLife {
		return known.rooms, nil
	}
	reply, err := query[roomsReply](ctx, b, getRoomLists{})
	if err != nil {
		return known.rooms, err
	}
	lists := make([]roomsReply, min(len(reply.Lists), maxRoomLists))
	var group errgroup.Group
	group.SetLimit(parallelFolders)
	for i := range lists {
		group.Go(func() (err error) {
			defer jobs.RecoverInto(&err)
			lists[i], err = query[roomsReply](ctx, b, getRooms{List: reply.Lists[i].Email})
			return err
		})
	}
	if err = group.Wait(); err == nil {
		known.at = time.Now()
	}
	known.rooms = nil
	for _, list := range lists {
		for _, room := range list.Rooms {
			known.rooms = append(known.rooms, mail.Address{Name: room.Name, Email: room.Email})
		}
	}
	return known.rooms, err
}
