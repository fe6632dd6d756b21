package slack

import (
	"context"
	"fmt"
	"time"

	"github.com/slack-go/slack"

	"azubi/adapters"
)

const (
	mostHomeBlocks = 100
	// commandButton begins the id of a button whose value is a command. The value of a yes or no is its question's message.
	commandButton = "command"
	// effectPatience is how long the Home tab waits for a press to take effect before it is shown anew.
	effectPatience = 2 * time.Second
)

// publishHome shows a person's page as it stands. If that fails, they get it when they next open the tab.
func (a *Adapter) publishHome(ctx context.Context, bot adapters.Link, user string) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	if err := a.tryPublishHome(ctx, bot, user); err != nil {
		a.config.Log.Warn("slack: the Home tab wasn't shown", "error", err)
	}
}

func (a *Adapter) tryPublishHome(ctx context.Context, bot adapters.Link, user string) error {
	visitor, err := a.person(ctx, user)
	if err != nil {
		return err
	}
	home, err := bot.Home(visitor.Person)
	if err != nil {
		return err
	}
	page := slack.HomeTabViewRequest{Type: slack.VTHomeTab, Blocks: slack.Blocks{BlockSet: homeBlocks(home)}}
	_, err = call(ctx, a, func() (*slack.ViewResponse, error) {
		return a.api.PublishViewContext(ctx, slack.PublishViewContextRequest{UserID: user, View: page})
	})
	return err
}

func homeBlocks(home adapters.Home) (blocks []slack.Block) {
	for _, section := range home.Sections {
		blocks = append(blocks, slack.NewHeaderBlock(plain(section.Title)))
		for _, item := range section.Items {
			if blocks = append(blocks, richBlock(item.Text)); len(item.Buttons) > 0 {
				blocks = append(blocks, homeButtons(item.Buttons))
			}
		}
		if section.Remark != "" {
			blocks = append(blocks, slack.NewContextBlock("", plain(section.Remark)))
		}
	}
	return blocks[:min(len(blocks), mostHomeBlocks)]
}

func homeButtons(buttons []adapters.Button) slack.Block {
	var elements []slack.BlockElement
	for i, button := range buttons {
		element := slack.NewButtonBlockElement(noButton, button.Target, plain(button.Label))
		if button.Command != "" {
			element.ActionID, element.Value = fmt.Sprint(commandButton, i), button.Command
		} else if button.Yes {
			element.ActionID, element.Style = yesButton, slack.StylePrimary
		}
		if form := button.Confirm; form != (adapters.Form{}) {
			element.Confirm = slack.NewConfirmationBlockObject(plain(form.Title), plain(form.Question), plain(form.Submit), plain(form.Cancel))
		}
		elements = append(elements, element)
	}
	return slack.NewActionBlock("", elements...)
}

// pressAtHome delivers a press, and then shows the page anew.
func (a *Adapter) pressAtHome(ctx context.Context, bot adapters.Link, i interaction) (err error) {
	user, pressed := i.User.ID, i.pressed()
	waiting := bot
	waiting.Receive = func(event adapters.Event) (<-chan struct{}, error) {
		done, err := bot.Receive(event)
		if err == nil {
			select {
			case <-done:
			case <-time.After(effectPatience):
			}
		}
		return done, err
	}
	if pressed.isCommand() {
		err = a.deliverDirectly(ctx, waiting, user, adapters.Event{Type: adapters.Message, Text: pressed.Value, Addressed: true, Unseen: true}, pressed.TS)
	} else {
		err = a.press(ctx, waiting, i)
	}
	if err == nil {
		a.publishHome(ctx, bot, user)
	}
	return err
}
