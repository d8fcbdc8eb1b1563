Feature: MCP notifications
  An MCP adapter hands each notification to its listeners. The refresh hook is a
  listener that refreshes all skills when a server's tools have changed.

  Background:
    Given a fresh MCP adapter for notification testing

  @must @listeners
  Rule: Listeners hear every notification

    @id:refresh.listener
    Scenario Outline: A listener is called with the method
      Given a notification listener registered on the adapter
      When the adapter dispatches "<method>" notification
      Then the notification listener should have been called with method "<method>"

      Examples:
        | case          | method                           |
        | tools-changed | notifications/tools/list_changed |
        | unknown       | notifications/weather/changed    |

    @id:refresh.every-listener
    Scenario: Each listener hears each notification once
      Given a notification listener registered on the adapter
      And a notification listener registered on the adapter
      When the adapter dispatches "notifications/tools/list_changed" notification
      And the adapter dispatches "notifications/message" notification
      Then every listener should have been called with exactly "notifications/tools/list_changed,notifications/message"

  @must @hook
  Rule: The hook refreshes when tools have changed, and only then

    Background:
      Given a skill registry without a tool registry
      And a registered skill "garden/sowing" with tool refs "garden/dibber"
      And an MCPRefreshHook connecting the adapter to the skill registry with debounce 0.0

    @id:refresh.hook-fires
    Scenario: A change of tools brings a refresh
      When the adapter dispatches "notifications/tools/list_changed" notification
      Then the skill registry refresh_all should have been triggered

    @id:refresh.hook-fires-again
    Scenario: A later change brings another
      When the adapter dispatches "notifications/tools/list_changed" notification
      Then the skill registry refresh count should be 1
      When the adapter dispatches "notifications/tools/list_changed" notification
      Then the skill registry refresh count should be 2

    @id:refresh.hook-ignores-others
    Scenario: Other notifications bring none, however alike
      When the adapter dispatches "notifications/resources/list_changed" notification
      And the adapter dispatches "notifications/prompts/list_changed" notification
      And the adapter dispatches "notifications/tools/called" notification
      And I wait for 0.15 seconds for debounce to fire
      Then the skill registry refresh count should be 0

    @id:refresh.hook-shares-the-adapter
    Scenario: A listener beside the hook still hears the notification
      Given a notification listener registered on the adapter
      When the adapter dispatches "notifications/tools/list_changed" notification
      Then the notification listener should have been called with method "notifications/tools/list_changed"
      And the skill registry refresh count should be 1

  @debounce
  Rule: The hook waits out its debounce

    Background:
      Given a skill registry without a tool registry
      And a registered skill "garden/sowing" with tool refs "garden/dibber"

    @id:refresh.burst @must
    Scenario: A burst brings one refresh
      Given an MCPRefreshHook connecting the adapter to the skill registry with debounce 0.2
      When the adapter dispatches "notifications/tools/list_changed" notification
      And the adapter dispatches "notifications/tools/list_changed" notification
      And the adapter dispatches "notifications/tools/list_changed" notification
      And the adapter dispatches "notifications/tools/list_changed" notification
      And I wait for 0.45 seconds for debounce to fire
      Then the skill registry refresh count should be 1

    @id:refresh.not-early @must
    Scenario: Nothing happens before the debounce is over
      Given an MCPRefreshHook connecting the adapter to the skill registry with debounce 30
      When the adapter dispatches "notifications/tools/list_changed" notification
      And I wait for 0.15 seconds for debounce to fire
      Then the skill registry refresh count should be 0

    @id:refresh.others-do-not-cancel @must
    Scenario: Another kind of notification does not undo a pending refresh
      Given an MCPRefreshHook connecting the adapter to the skill registry with debounce 0.1
      When the adapter dispatches "notifications/tools/list_changed" notification
      And the adapter dispatches "notifications/message" notification
      Then the skill registry refresh count should be 1

    @id:refresh.cancel @must
    Scenario: Cancelling drops a pending refresh
      Given an MCPRefreshHook connecting the adapter to the skill registry with debounce 0.2
      When the adapter dispatches "notifications/tools/list_changed" notification
      And the adapter dispatches "notifications/tools/list_changed" notification
      And I cancel the MCPRefreshHook immediately
      And I wait for 0.4 seconds for debounce to fire
      Then the skill registry refresh count should be 0

    @id:refresh.steady-stream @should
    Scenario: A stream with no pause does not put the refresh off for ever
      Given an MCPRefreshHook connecting the adapter to the skill registry with debounce 0.06
      Then a refresh should happen while "notifications/tools/list_changed" keeps arriving
