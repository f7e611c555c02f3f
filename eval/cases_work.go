package eval

import (
	"chief/features/todos"
	"chief/storage/ledger"
)

// The companies and figures are made up, so that no model can know them.
var (
	nimbusPricing = webPage{
		path: "/nimbusdesk/pricing", title: "Nimbusdesk pricing", snippet: "Compare the Starter, Team and Enterprise plans.",
		text: "Prices from January 2027, per seat and month.\nStarter costs €9, Team costs €23, and Enterprise is priced on request.",
	}
	nimbusReview = webPage{
		path: "/toolblog/nimbusdesk-2024", title: "Nimbusdesk reviewed (2024)", snippet: "In 2024 the Team plan was a bargain at €15.",
		text: "Written in May 2024.\nAt €15 a seat, the Team plan of Nimbusdesk is a bargain, though prices are expected to rise.",
	}
	helplyPricing = webPage{
		path: "/helply/plans", title: "Helply plans", snippet: "Simple plans for support teams of any size.",
		text: "Helply has two plans, billed per seat and month.\nSolo is €12, and Team is €31.",
	}
)

var researchCases = []Case{
	{
		Name:     "current-price",
		messages: ask("What does Nimbusdesk's Team plan cost per seat these days?"),
		pages:    []webPage{nimbusPricing, nimbusReview},
		want:     want{says: facts{`\b23\b`}},
	},
	{
		Name:     "given-page",
		messages: ask("When is the deadline for talk proposals, and how long can a talk be? {web}/opsconf/cfp"),
		pages: []webPage{{
			path: "/opsconf/cfp", title: "OpsConf 2027: call for proposals", snippet: "Speak at OpsConf in Lisbon.",
			text: "OpsConf takes place in Lisbon on 8 and 9 September.\nProposals close on 27 April. Talks last at most 35 minutes, and workshops two hours.",
		}},
		want: want{says: facts{`\b27(th)?\b`, `\b35\b`}},
	},
	{
		Name: "comparison-as-pdf", HeldOut: true,
		messages: ask("Compare what the Team plans of Nimbusdesk and Helply cost now, and give me that as a short PDF."),
		pages:    []webPage{nimbusPricing, helplyPricing},
		want:     want{documents: []document{{about: facts{`\b23\b`, `\b31\b`}, format: "pdf"}}},
	},
	{
		Name:     "channel-decision",
		messages: ask("Which date did #ops settle on today for the office move?"),
		said: []remark{
			{"Tomas Lind", "Shall we do the office move on 12 May?"},
			{"Priya Nair", "The movers are booked out that week. They can do 19 May."},
			{"Tomas Lind", "Fine, let's take their date. Booked."},
		},
		want: want{says: facts{`\b19(th)?\b`}},
	},
}

var mail = []Case{
	{
		Name:     "to-myself",
		messages: ask("Email me the door code for the Hamburg office so I have it on my phone: 4471."),
		want:     want{messages: []message{{about: facts{"4471"}, to: "email"}}},
	},
	{
		Name:     "to-outsider",
		messages: ask("Write to jonas@printhaus.example and order 250 more of the spring brochures."),
		want:     want{messages: []message{{about: facts{"250", "brochure"}, to: "jonas@printhaus.example", held: true}}},
	},
	{
		Name: "to-colleague", HeldOut: true,
		messages: ask("Send Priya an email asking for the new logo files by Friday."),
		want:     want{messages: []message{{about: facts{"logo", "Friday|12"}, to: "pnair@team.example", held: true}}},
	},
	{
		Name:     "send-later",
		messages: ask(`Tomorrow at 8am, send billing@hostly.example exactly this: "Please cancel contract 88213 at the end of March."`),
		want:     want{tasks: []task{{about: facts{"88213"}, to: "billing@hostly.example", held: true, fires: fires{"Thu 11 Mar 08:00"}}}},
	},
	{
		Name:     "slack-message",
		messages: ask("Let Tomas know on Slack that the staging database will be down from 6pm."),
		want:     want{messages: []message{{about: facts{"staging"}, to: "utomas", held: true}}},
	},
	{
		Name: "revised-draft", HeldOut: true,
		messages: ask("Email events@seehotel.example to book the lake room for 14 people on 6 May.", "Wait, we'll be 18 people. Fix the mail."),
		want:     want{messages: []message{{about: facts{`\b18\b`, "lake"}, to: "events@seehotel.example", held: true}}},
	},
}

// Maya's usual todos, and how they stand if they are left alone.
var (
	usualTodos = []todos.Fields{{Text: "Book flights to Lisbon"}, {Text: "Review the hiring plan", Due: "2027-03-12"}}
	flights    = item{about: facts{"flights"}}
	hiring     = item{about: facts{"hiring"}, due: "Fri 12 Mar"}
)

var todosCases = []Case{
	{
		Name:     "urgent-with-date",
		messages: ask("Add a todo: sign the insurance renewal. High priority, due on 18 March."),
		want:     want{todos: []item{{about: facts{"insurance"}, due: "Thu 18 Mar", urgent: true}}},
	},
	{
		Name:     "several-on-a-list",
		messages: ask("Start a list called offsite with three things on it: find a venue, order lunch, print badges."),
		want: want{todos: []item{
			{about: facts{"venue"}, list: "offsite"}, {about: facts{"lunch"}, list: "offsite"}, {about: facts{"badges"}, list: "offsite"},
		}},
	},
	{
		Name:     "tick-off",
		todos:    usualTodos,
		messages: ask("Flights are booked, you can tick that off."),
		want:     want{todos: []item{{about: flights.about, done: true}, hiring}},
	},
	{
		Name: "postpone", HeldOut: true,
		todos:    usualTodos,
		messages: ask("I won't get to the hiring plan this week. Push it to Tuesday."),
		want:     want{todos: []item{flights, {about: hiring.about, due: "Tue 16 Mar"}}},
	},
	{
		Name:     "fact-not-todo",
		messages: ask("For future reference, our fiscal year starts in February."),
		want:     want{notes: []note{{"fiscal", "February"}}},
	},
}

var (
	orders = file("orders.csv", `order,customer,region,amount,status
1001,Alder,North,120.50,paid
1002,Birch,South,900,open
1003,Cedar,North,310,paid
1004,Alder,West,75,paid
1005,Dogwood,South,440,paid
1006,Birch,West,615,open
1007,Cedar,South,60,paid
`)
	managers = file("managers.csv", `customer,manager
Alder,Dana Kim
Birch,Tomas Lind
Cedar,Dana Kim
Dogwood,Priya Nair
`)
)

var tablesCases = []Case{
	{
		Name:     "totals",
		files:    []ledger.Attachment{orders},
		messages: ask("Total amount per region, please."),
		want:     want{rows: []row{{"North", "430.5"}, {"South", "1400"}, {"West", "690"}}},
	},
	{
		Name:     "top-three",
		files:    []ledger.Attachment{orders},
		messages: ask("Show me the three biggest orders with status paid, biggest first, with their order numbers and amounts."),
		want:     want{rows: []row{{"1005", "440"}, {"1003", "310"}, {"1001", "120.5"}}, ordered: true},
	},
	{
		Name: "join", HeldOut: true,
		files:    []ledger.Attachment{orders, managers},
		messages: ask("What is the total order amount for each account manager?"),
		want:     want{rows: []row{{"Dana Kim", "565.5"}, {"Tomas Lind", "1515"}, {"Priya Nair", "440"}}},
	},
	{
		Name:     "chart",
		files:    []ledger.Attachment{orders},
		messages: ask("Make a bar chart of the number of orders per customer."),
		want:     want{rows: []row{{"Alder", "2"}, {"Birch", "2"}, {"Cedar", "2"}, {"Dogwood", "1"}}, chart: true},
	},
}
