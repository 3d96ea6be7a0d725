package seed

import (
	"time"

	"github.com/m365mail/m365mail/internal/sim/mailstore"
)

var (
	supplier   = mailstore.Address{Name: "Pat Lindqvist", Address: "pat@fabrikam.example"}
	accountant = mailstore.Address{Name: "Morgan Hale", Address: "morgan@hale-accounting.example"}
	packaging  = mailstore.Address{Name: "Dana Whitfield", Address: "dana@tailspin.example"}
	carrier    = mailstore.Address{Name: "Luis Ortega", Address: "luis@wingtip.example"}
	billing    = mailstore.Address{Name: "Northwind Billing", Address: "billing@northwind.example"}
)

func (o *office) writeStory() {
	o.negotiation()
	o.paperwork()
	o.colleagues()
	o.automaticMail()
}

func (o *office) negotiation() {
	var last *mailstore.Message
	for i, text := range []string{
		"Hello Pat,\n\nWe need 500 steel brackets (part BR-220) for line 4. What is your best price?\n\nSam",
		"Hello Sam,\n\nFor 500 units we can offer EUR 44.00 each, with delivery in four weeks.\n\nBest regards,\nPat Lindqvist\nFabrikam Sales",
		"Thanks, Pat. That is over our budget. Could you do EUR 38.00 if we commit to a second order in spring?\n\nSam",
		"I can't go that low. With the second order, I can do EUR 40.00 per unit, freight included.\n\nPat",
		"Agreed: EUR 40.00 per unit for 500 units, freight included. I'll raise the order.\n\nSam",
		"Great, thank you. Could you confirm the delivery address and send me the drawings this week?\n\nPat",
	} {
		at := o.at(-12+2*i, 9+i, 12+5*i)
		if i%2 == 1 {
			last = o.receive("inbox", o.outlook(at, supplier, o.box.Self(), "", text, last))
			last.Answered = i < 5
		} else {
			last = o.file("sent", o.outlook(at, o.box.Self(), supplier, "Price for steel brackets", text, last))
		}
	}
	last.Read, last.Cc = false, []mailstore.Address{o.colleague("Kim Larsen")}
}

func (o *office) paperwork() {
	lastMonday := o.at(-((int(o.today.Weekday())+5)%7 + 1), 8, 41)
	invoice := o.inboxMail(billing, lastMonday, "Invoice NW-20417",
		"Dear customer,\n\nYour invoice NW-20417 is attached. It is payable within 30 days.\n\nNorthwind Traders, Accounts Receivable")
	invoice.Attachments = pdf("Invoice NW-20417.pdf", "Northwind Traders", "Invoice NW-20417", "Date: "+lastMonday.Format("2 January 2006"),
		"40 x Safety gloves at 12.50: 500.00", "12 x Cutting fluid at 45.00: 540.00", "Subtotal: 1,040.00", "VAT 20%: 208.00",
		"Total due: EUR 1,248.00")

	quote := o.inboxMail(packaging, o.at(-1, 14, 5), "Quote Q-7731 for shipping cartons",
		"Hi Sam,\n\nHere is our quote for the cartons. It is valid for 14 days. Shall I reserve the stock for you?\n\n"+
			"Dana Whitfield\nTailspin Packaging")
	quote.Attachments = pdf("Quote Q-7731.pdf", "Tailspin Packaging", "Quote Q-7731", "2,000 x Double-wall carton at 1.15",
		"Total: EUR 2,300.00")
	quote.Read, quote.Categories = false, []string{"Suppliers"}

	o.inboxMail(accountant, o.at(-20, 10, 20), "Year-end checklist",
		"Dear Sam,\n\nFor the year-end accounts I will need the open purchase orders and the stock count.\n\nMorgan Hale\nHale Accounting")
	o.inboxMail(accountant, o.at(-9, 15, 48), "VAT return filed",
		"Dear Sam,\n\nThe quarter's VAT return is filed. Nothing more is needed from you.\n\nMorgan")
	reminder := o.inboxMail(accountant, o.at(-3, 11, 2), "Two receipts are missing",
		"Dear Sam,\n\nI have no receipts for the card payments of EUR 86.40 and EUR 212.00. Can you send them by Friday?\n\nMorgan")
	reminder.Flag = mailstore.Flagged

	bank := mailstore.Address{Name: "Woodgrove Bank", Address: "statements@bank.example"}
	o.receive("Finance", o.message(o.at(-25, 6, 0), bank, o.box.Self(), "Your card statement is ready",
		"Your monthly statement is ready in online banking.\r\n"))
}

func (o *office) colleagues() {
	me, manager := o.box.Self(), o.colleague("Alex Rivera")
	question := o.inboxMail(o.colleague("Kim Larsen"), o.at(-2, 9, 15), "Supplier shortlist",
		"Hi Sam,\n\nCould you look over the shortlist and tell me which two we should visit?\n\nKim")
	question.Read, question.Importance = false, "high"
	o.inboxMail(o.colleague("Kim Okafor"), o.at(-6, 13, 30), "Bracket samples passed the load test",
		"Sam,\n\nAll ten samples held 2.5 kN. No action needed.\n\nKim Okafor")
	o.receive("Projects/Line 4", o.outlook(o.at(-30, 10, 0), manager, me, "Line 4 kick-off notes",
		"Team,\n\nLine 4 starts up in spring. Sam buys the brackets and the cartons.\n\nAlex", nil))
	o.file("sent", o.outlook(o.at(-5, 16, 10), me, carrier, "Freight rates for next year",
		"Hello Luis,\n\nCould you send me next year's rates for the Rotterdam route?\n\nSam", nil))

	start := o.at(o.daysTo(time.Tuesday), 14, 0)
	invitation := o.inboxMail(manager, o.at(-1, 9, 2), "Quarterly supplier review", "Let's go through delivery performance and prices.")
	invitation.Read, invitation.CalendarMethod = false, "REQUEST"
	invitation.Calendar = mailstore.Event{
		UID: "supplier-review@" + o.domain, Subject: invitation.Subject, Location: "Room 1.02", Start: start, End: start.Add(time.Hour),
		Organizer: manager, Attendees: []mailstore.Attendee{{Address: me}},
	}.ICalendar("REQUEST")
}

func (o *office) automaticMail() {
	me, away := o.box.Self(), o.colleague("Mei Tanaka")
	asked := o.file("sent", o.outlook(o.at(-4, 10, 30), me, away, "Certificates for batch 88",
		"Hi Mei,\n\nDo you have the material certificates for batch 88?\n\nSam", nil))
	reply := o.inboxMail(away, o.at(-4, 10, 31), "Automatic reply: "+asked.Subject,
		"I am out of the office until next week, with no access to mail.")
	reply.InReplyTo, reply.References = asked.MessageID, asked.MessageID
	reply.Headers = append(reply.Headers, mailstore.Header{Name: "Auto-Submitted", Value: "auto-generated"},
		mailstore.Header{Name: "X-Auto-Response-Suppress", Value: "All"})

	gone := mailstore.Address{Address: "orders@litware.example"}
	lost := o.file("sent", o.outlook(o.at(-7, 11, 45), me, gone, "Order 5512", "Please deliver order 5512 to dock 3.\n\nSam", nil))
	o.file("inbox", o.bounce(lost))

	prize := mailstore.Address{Name: "Prize Office", Address: "winner@lottery.test"}
	o.file("junk", o.message(o.at(-2, 3, 7), prize, me, "You have been selected", "Claim your reward today.\r\n")).Read = false
	o.receive("trash", o.message(o.at(-8, 12, 1), o.colleague("Jonas Weber"), me, "Cake in the kitchen", "Help yourselves.\r\n"))
}

func (o *office) fillShared() {
	for i, mail := range []struct{ name, address, subject, text string }{
		{
			"Robin Achterberg", "robin@adatum.example", "Spare part for model 12",
			"Hello,\n\nDo you still stock the drive belt for model 12?\n\nRobin",
		},
		{
			"Noor Haddad", "noor@proseware.example", "Delivery arrived damaged",
			"Hello,\n\nTwo boxes of order 8841 arrived crushed. Can you replace them?\n\nNoor Haddad",
		},
		{"Chris Novak", "chris@adatum.example", "Where is order 8907?", "Hi,\n\nOrder 8907 was due yesterday. When will it arrive?\n\nChris"},
	} {
		m := o.outlook(o.at(i-3, 10+i, 20), mailstore.Address{Name: mail.name, Address: mail.address}, o.shared.Self(), mail.subject,
			mail.text, nil)
		m.Read = i == 0
		must(o.shared.Add(o.shared.WithRole(mailstore.Inbox), *m))
	}
}
